#nullable enable
using System;

namespace Dalsegno
{
    /// <summary>A copy of what a bus plays, after its effects and its gain.</summary>
    public sealed class Tap : NativeObject
    {
        internal Tap(IntPtr handle, Engine owner) : base(handle, owner) { }

        /// <summary>The frames that have ever been dropped because too many were waiting.</summary>
        public long Lost => (long)Take(Span<float>.Empty).Lost;

        /// <summary>Takes the oldest frames that are waiting, as interleaved stereo, and says how many.</summary>
        public int Read(Span<float> samples) => (int)Take(samples).Taken;

        /// <summary>
        /// Takes all the frames that are waiting, and gives the spectrum of the latest. The bins, a power of two from
        /// 16 to 8192 of them, lie evenly from 0 Hz to just under half the engine's rate.
        /// </summary>
        public unsafe void Spectrum(Span<float> bins)
        {
            fixed (float* start = bins)
                Check(Native.dsg_tap_spectrum(Handle, Native.Address(start), (uint)bins.Length));
        }

        private protected override void Destroy() => _ = Dsg.dsg_tap_destroy(Handle);

        unsafe (uint Taken, ulong Lost) Take(Span<float> samples)
        {
            fixed (float* start = samples)
            {
                uint frames = (uint)samples.Length / 2;
                Check(Native.dsg_tap_read(Handle, Native.Address(start), frames, out uint taken, out ulong lost));
                return (taken, lost);
            }
        }
    }
}
