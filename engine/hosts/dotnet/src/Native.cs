#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Dalsegno
{
    // What spans need beyond the raw bindings, and the conversions that every part uses.
    static unsafe class Native
    {
        [DllImport(Dsg.Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern dsg_status dsg_render(IntPtr engine, IntPtr samples, uint frames);

        [DllImport(Dsg.Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern dsg_status dsg_render_i16(IntPtr engine, IntPtr samples, uint frames);

        [DllImport(Dsg.Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern dsg_status dsg_tap_read(
            IntPtr tap, IntPtr samples, uint frames, out uint taken, out ulong lost);

        [DllImport(Dsg.Library, CallingConvention = CallingConvention.Cdecl)]
        internal static extern dsg_status dsg_tap_spectrum(IntPtr tap, IntPtr bins, uint count);

        // An empty span is fixed at null, which the library refuses. With no length, any aligned address will do.
        internal static IntPtr Address(void* start) => start == null ? (IntPtr)16 : (IntPtr)start;

        internal static bool Check(dsg_status status) =>
            status >= 0 ? status == dsg_status.DSG_OK : throw new DalsegnoException(status, null);

        internal static uint Flag(bool on) => on ? 1u : 0u;

        internal static uint Count(int count, string name) =>
            count >= 0 ? (uint)count : throw new ArgumentOutOfRangeException(name, count, "It cannot be negative.");

        internal static uint Repeat(bool? loop) => loop switch
        {
            true => Dsg.DSG_REPEAT_LOOP,
            false => Dsg.DSG_REPEAT_ONCE,
            null => 0,
        };

        internal static uint Milliseconds(TimeSpan wait) => wait == System.Threading.Timeout.InfiniteTimeSpan
            ? uint.MaxValue
            : (uint)Math.Clamp(Math.Ceiling(wait.TotalMilliseconds), 0, uint.MaxValue);
    }
}
