#nullable enable
using System;
using System.Collections.Generic;

namespace Dalsegno
{
    // Reads events. Their texts stay at one address until the engine is destroyed, so each is made a string only once.
    // The engine is destroyed under this object's lock, so none is freed while it is read.
    sealed class EventTexts
    {
        readonly Dictionary<long, string> strings = new Dictionary<long, string>();

        internal string this[IntPtr text] =>
            strings.TryGetValue((long)text, out string known) ? known : strings[(long)text] = Dsg.Text(text);

        internal dsg_status Poll(IntPtr engine, bool whenHeard, out AudioEvent next)
        {
            var raw = dsg_event.New();
            lock (this)
            {
                dsg_status status = whenHeard ? Dsg.dsg_poll_heard(engine, ref raw) : Dsg.dsg_poll(engine, ref raw);
                next = status == dsg_status.DSG_OK ? new AudioEvent(raw, this) : default;
                return status;
            }
        }

        internal dsg_status Foresee(IntPtr forecast, uint index, out AudioEvent foreseen)
        {
            var raw = dsg_event.New();
            lock (this)
            {
                dsg_status status = Dsg.dsg_forecast_event(forecast, index, ref raw);
                foreseen = status == dsg_status.DSG_OK ? new AudioEvent(raw, this) : default;
                return status;
            }
        }
    }
}
