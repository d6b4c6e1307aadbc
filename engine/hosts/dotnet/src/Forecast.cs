#nullable enable
using System;
using System.Collections.Generic;

namespace Dalsegno
{
    /// <summary>What the music will do, exact to the frame. It is made when the renderer next runs.</summary>
    public sealed class Forecast : NativeObject
    {
        readonly EventTexts texts;

        internal Forecast(IntPtr handle, Engine owner, EventTexts texts) : base(handle, owner) => this.texts = texts;

        /// <summary>
        /// Whether it has been made and can no longer be trusted, so that it is time to ask for another.
        /// </summary>
        public bool IsStale => State(default)?.stale > 0;

        /// <summary>The first frame that it covers, or null until it has been made.</summary>
        public long? Start => (long?)State(default)?.start;

        /// <summary>The frame after its last, or null until it has been made.</summary>
        public long? End => (long?)State(default)?.end;

        /// <summary>Its events in order of frame, or null if it has not been made within the wait.</summary>
        public IReadOnlyList<AudioEvent>? GetEvents(TimeSpan wait = default)
        {
            if (State(wait) is not dsg_forecast_state state) return null;
            var events = new AudioEvent[state.count];
            for (uint index = 0; index < state.count; index++) Check(texts.Foresee(Handle, index, out events[index]));
            return events;
        }

        private protected override void Destroy() => _ = Dsg.dsg_forecast_destroy(Handle);

        dsg_forecast_state? State(TimeSpan wait)
        {
            var raw = dsg_forecast_state.New();
            return Check(Dsg.dsg_forecast_get(Handle, Native.Milliseconds(wait), ref raw)) ? raw : null;
        }
    }
}
