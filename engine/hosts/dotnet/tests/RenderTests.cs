using System;
using System.Linq;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using Dalsegno;
using static Check;

// The audio thread.
static class RenderTests
{
    public static void EveryCountOfChannelsIsFilledAndNoMore()
    {
        // For each of the buffer's channels, the layout's that it holds, or a dash for silence.
        (Speakers, string, string)[] cases =
        {
            (Speakers.Mono, "mono", "0"), (Speakers.Stereo, "stereo", "01"), (Speakers.Stereo, "stereo", "01-"),
            (Speakers.Quad, "quad", "0123"), (Speakers.Quad, "quad", "01-23"), (Speakers.Surround51, "5.1", "012345"),
            (Speakers.Surround51, "5.1", "0123-45"), (Speakers.Surround71, "7.1", "01234567"),
            (Speakers.Surround71, "7.1", "01234567----"),
        };
        foreach ((Speakers speakers, string layout, string map) in cases)
        {
            using var tape = new Tape(new EngineConfig { Speakers = speakers });
            tape.Engine.MoveEmitter("e", new Vector3(0.2f, 0, 0.3f));
            tape.Engine.Play("ping", "e");
            int channels = map.Length, width = map.Count(char.IsDigit), latency = tape.Engine.Renderer.Latency;
            int length = (1000 + latency) * channels;
            // The span ends in part of a frame, and has a mark on each side.
            float[] buffer = Enumerable.Repeat(9f, length + channels + 1).ToArray();
            That(tape.Engine.Renderer.Render(buffer.AsSpan(1, length + channels - 1), channels));
            That(buffer[0] == 9 && buffer[^1] == 9 && buffer[(1 + length)..^1].All(sample => sample == 0));
            float[] mix =
                Tape.Rendered("game.dsb", $"engine speakers {layout}\n0 move e 0.2 0 0.3\n0 play ping on e", 1000);
            var wanted = Enumerable.Range(0, 1000).SelectMany(
                frame => map.Select(it => it == '-' ? 0 : mix[frame * width + it - '0']));
            Tape.Same(wanted.ToArray(), buffer[(1 + latency * channels)..(1 + length)], channels);
        }
    }

    public static void AStereoMixFitsChannelsThatChangeAndSixteenBits()
    {
        using Tape stereo = new(), changing = new();
        stereo.Engine.Start("main");
        changing.Engine.Start("main");
        stereo.Play();
        var (mono, six) = (new float[1000], new short[6000]);
        That(changing.Engine.Renderer.Render(mono, 1) && changing.Engine.Renderer.Render(six, 6) && mono.Max() > 0.01);
        That(changing.Engine.Renderer.Render(Span<float>.Empty, 2));
        for (int frame = 0; frame < 1000; frame++)
        {
            That(Math.Abs(mono[frame] - (stereo.Samples[2 * frame] + stereo.Samples[2 * frame + 1]) / 2) < 1e-6);
            Equal((short)Math.Round(stereo.Samples[2001 + 2 * frame] * 32768.0), six[6 * frame + 1]);
        }
        Throws<ArgumentOutOfRangeException>(() => changing.Engine.Renderer.Render(mono, 0));
    }

    public static void AFrameMakesNoGarbage()
    {
        using var engine = Engine.Create(new EngineConfig { Offline = true });
        engine.Load("game.dsb");
        engine.InsertEffect("music", (planes, channels) => 0);
        engine.Start("main");
        (var buffer, int beats) = (new float[5 * 4800], 0);
        engine.Beat += _ => beats++;
        long Garbage()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            engine.Seek("main", 0);
            for (int frame = 0; frame < 15; frame++)
            {
                engine.Set("intensity", frame);
                engine.MoveEmitter("tröll", Vector3.One, Vector3.One);
                engine.MoveListener(Vector3.One, Vector3.UnitZ, Vector3.UnitY);
                engine.Renderer.Render(buffer, 5);
                engine.Update();
                _ = (engine.GetClock(), engine.GetSong("main"), engine.GetMeter("music"));
            }
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }
        That(Garbage() > 0);
        Garbage();
        beats = 0;
        Equal(0, Garbage());
        That(beats > 1);
    }

    public static void DisposingRacesTwoAudioThreadsAndTheGame()
    {
        for (int round = 0; round < 25; round++)
        {
            var engine = Engine.Create();
            engine.Load("game.dsb");
            engine.Start("main");
            engine.InsertEffect("music", (planes, channels) => 0);
            using var stop = new CancellationTokenSource();
            int rendered = 0;
            void Pull(int channels)
            {
                var buffer = new float[256 * 8];
                for (bool isLast = false; !isLast;)
                {
                    isLast = stop.IsCancellationRequested;
                    Array.Fill(buffer, 9);
                    if (engine.Renderer.Render(buffer.AsSpan(0, 256 * channels), channels))
                    {
                        That(!isLast);
                        Interlocked.Increment(ref rendered);
                    }
                    else That(buffer.Take(256 * channels).All(sample => sample == 0));
                    That(buffer.Skip(256 * channels).All(sample => sample == 9));
                }
            }
            void Poll() => Throws<ObjectDisposedException>(() => { while (true) engine.Update(); });
            Task Run(Action action) => Task.Factory.StartNew(action, TaskCreationOptions.LongRunning);
            Task[] threads = { Run(() => Pull(1)), Run(() => Pull(8)), Run(Poll) };
            Eventually(() => Volatile.Read(ref rendered) > round);
            engine.Dispose();
            stop.Cancel();
            Task.WaitAll(threads);
        }
    }
}
