#nullable enable
using System;

namespace Dalsegno
{
    /// <summary>Where the game writes a sound's audio. Play, stop and unload the sound by its name.</summary>
    public sealed class Feed : NativeObject
    {
        // Whole frames, of one channel or two.
        const int Piece = 1024;
        readonly int channels;

        internal Feed(IntPtr handle, Engine owner, int channels) : base(handle, owner) => this.channels = channels;

        /// <summary>The frames that have been written and not yet played.</summary>
        public int Fill => (int)Query().fill;

        /// <summary>How often it has run dry while it was playing.</summary>
        public long Underruns => (long)Query().underruns;

        /// <summary>Adds as many interleaved frames as there is room for, and says how many.</summary>
        public unsafe int Write(ReadOnlySpan<float> samples)
        {
            var length = (UIntPtr)((ulong)samples.Length * sizeof(float));
            fixed (float* start = samples)
            {
                Check(Dsg.dsg_feed_write(Handle, Native.Address(start), length, out uint frames));
                return (int)frames;
            }
        }

        /// <summary>The same for 16-bit samples.</summary>
        public int Write(ReadOnlySpan<short> samples)
        {
            Span<float> piece = stackalloc float[Piece];
            for (int frames = 0; ; samples = samples[Piece..])
            {
                int count = Math.Min(Piece, samples.Length);
                for (int at = 0; at < count; at++) piece[at] = samples[at] / 32768f;
                int written = Write(piece[..count]);
                frames += written;
                if (written * channels < Piece) return frames;
            }
        }

        private protected override void Destroy() => _ = Dsg.dsg_feed_destroy(Handle);

        dsg_feed_info Query()
        {
            var raw = dsg_feed_info.New();
            Check(Dsg.dsg_feed_query(Handle, ref raw));
            return raw;
        }
    }
}
