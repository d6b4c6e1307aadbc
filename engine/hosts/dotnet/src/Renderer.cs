#nullable enable
using System;
using System.Threading;

namespace Dalsegno
{
    /// <summary>Makes an engine's audio, in the game's audio callback. It never locks, allocates or waits.</summary>
    public sealed class Renderer
    {
        readonly Engine engine;
        int isBusy;
        volatile uint latency, outputLatency;

        internal Renderer(Engine engine)
        {
            this.engine = engine;
            engine.Check(Dsg.dsg_latency(engine.Handle, out uint frames));
            latency = frames;
        }

        /// <summary>The frames by which the limiter and the game's effects delayed the last buffer.</summary>
        public int Latency => (int)latency;

        /// <summary>The frames between a render and its being heard, which events and the clock allow for.</summary>
        public int OutputLatency
        {
            get => (int)outputLatency;
            set => outputLatency = Native.Count(value, nameof(value));
        }

        /// <summary>
        /// Fills a buffer with interleaved frames of any number of channels, from -1 to 1. If the engine has been
        /// disposed, or another thread is rendering it, the buffer is left silent and the result is false.
        /// </summary>
        public bool Render(Span<float> samples, int channels) => Render<float>(samples, channels);

        /// <summary>The same, rounded to 16 bits.</summary>
        public bool Render(Span<short> samples, int channels) => Render<short>(samples, channels);

        bool Render<T>(Span<T> samples, int channels) where T : unmanaged
        {
            if (channels < 1)
                throw new ArgumentOutOfRangeException(nameof(channels), channels, "It must be at least 1.");
            int frames = samples.Length / channels;
            // A count that is no layout takes the next below. Five and seven are those with a centre added, at the
            // front and at the back, which is left silent.
            (Speakers speakers, int width, int gap) = channels switch
            {
                1 => (Speakers.Mono, 1, 1),
                2 or 3 => (Speakers.Stereo, 2, 2),
                4 => (Speakers.Quad, 4, 4),
                5 => (Speakers.Quad, 4, 2),
                6 => (Speakers.Surround51, 6, 6),
                7 => (Speakers.Surround51, 6, 4),
                _ => (Speakers.Surround71, 8, 8),
            };
            // Or a second thread could widen the frames between the choice of speakers and the render.
            bool isRendered = Interlocked.Exchange(ref isBusy, 1) == 0;
            if (isRendered)
            {
                isRendered = Pull(samples, frames, speakers);
                Volatile.Write(ref isBusy, 0);
            }
            if (isRendered && width < channels) Spread(samples, frames, width, gap, channels);
            samples[(isRendered ? frames * channels : 0)..].Clear();
            return isRendered;
        }

        unsafe bool Pull<T>(Span<T> samples, int frames, Speakers speakers) where T : unmanaged
        {
            IntPtr handle = engine.Handle;
            if (Dsg.dsg_set_output_speakers(handle, (uint)speakers) < 0) return false;
            if (Dsg.dsg_set_output_latency(handle, outputLatency) < 0) return false;
            dsg_status status;
            fixed (T* start = samples)
            {
                status = sizeof(T) == sizeof(float)
                    ? Native.dsg_render(handle, Native.Address(start), (uint)frames)
                    : Native.dsg_render_i16(handle, Native.Address(start), (uint)frames);
            }
            if (Dsg.dsg_latency(handle, out uint delay) >= 0) latency = delay;
            return status >= 0;
        }

        // Widens frames in place, the last first, so that none is overwritten before it has been read.
        static void Spread<T>(Span<T> samples, int frames, int width, int gap, int channels) where T : unmanaged
        {
            for (int frame = frames - 1; frame >= 0; frame--)
            {
                for (int channel = channels - 1; channel >= 0; channel--)
                {
                    int source = channel < gap ? channel : channel - 1;
                    bool isSilent = channel == gap || source >= width;
                    samples[frame * channels + channel] = isSilent ? default : samples[frame * width + source];
                }
            }
        }
    }
}
