using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using Dalsegno;

// An engine, all that it has rendered, and the timeline that should sound the same.
sealed class Tape : IDisposable
{
    // Whole quanta, so that a timeline can name the frame on which each call lands.
    internal const int Step = 6400;
    readonly StringBuilder timeline = new();
    readonly int channels;

    internal Tape(EngineConfig config = null, int channels = 2, string bank = "game.dsb")
    {
        config ??= new EngineConfig();
        config.Offline = true;
        (Engine, this.channels) = (Engine.Create(config), channels);
        Engine.Heard += Events.Add;
        if (bank != null) Engine.Load(bank);
    }

    internal Engine Engine { get; }
    internal List<float> Samples { get; } = new();
    internal List<AudioEvent> Events { get; } = new();
    internal int Frame => Samples.Count / channels;

    public void Dispose() => Engine.Dispose();

    // Gives the peak of the last step.
    internal float Play(int steps = 1)
    {
        var buffer = new float[Step * channels];
        for (int step = 0; step < steps; step++)
        {
            Check.Collect();
            Check.That(Engine.Renderer.Render(buffer, channels));
            Samples.AddRange(buffer);
            Engine.Update();
        }
        return buffer.Max(Math.Abs);
    }

    // Makes a call, notes the line that stands for it, and plays on.
    internal void Do(string line, Action<Engine> call, int steps = 1)
    {
        call(Engine);
        timeline.Append(Frame).Append("f ").AppendLine(line);
        if (steps > 0) Play(steps);
    }

    internal void Compare(string settings = "") => CompareWith($"{settings}\n{timeline}");

    internal void CompareWith(string text, string bank = "game.dsb") =>
        Same(Rendered(bank, text, Frame - Engine.Renderer.Latency), Samples.Skip(Engine.Renderer.Latency * channels),
            channels);

    internal static void Same(float[] wanted, IEnumerable<float> found, int channels)
    {
        Check.That(wanted.Max() > 0.01);
        var bits = found.Select(BitConverter.SingleToInt32Bits).ToArray();
        Check.Equal(wanted.Length, bits.Length);
        int alike = wanted.TakeWhile((sample, at) => BitConverter.SingleToInt32Bits(sample) == bits[at]).Count();
        Check.Equal(wanted.Length / channels, alike / channels);
    }

    // What the command makes of a timeline.
    internal static float[] Rendered(string bank, string timeline, int frames)
    {
        File.WriteAllText("test.timeline", $"{timeline}\n{frames}f end");
        string arguments = $"render {bank} --timeline test.timeline -o test.wav";
        var start = new ProcessStartInfo(Environment.GetEnvironmentVariable("DALSEGNO"), arguments)
        {
            UseShellExecute = false,
            RedirectStandardError = true,
        };
        using Process command = Process.Start(start);
        string said = command.StandardError.ReadToEnd();
        command.WaitForExit();
        if (command.ExitCode != 0) throw new InvalidOperationException(said);
        Span<byte> file = File.ReadAllBytes("test.wav");
        return MemoryMarshal.Cast<byte, float>(file[(file.IndexOf(Encoding.ASCII.GetBytes("data")) + 8)..])
            .ToArray();
    }
}
