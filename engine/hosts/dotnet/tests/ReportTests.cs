using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Dalsegno;
using static Check;

// What the engine tells the game.
static class ReportTests
{
    public static void EventsAreRaisedWhenTheyAreHeard()
    {
        using var tape = new Tape();
        Engine engine = tape.Engine;
        var raised = new List<string>();
        engine.Beat += it => raised.Add($"beat {it.Bar}:{it.Beat} of {it.Sequence} in {it.Player}");
        engine.Bar += it => raised.Add($"bar {it.Bar}");
        engine.Marker += it => raised.Add($"marker {it.Name}");
        engine.Emitted += it =>
            raised.Add($"emit {it.Name} {it.Id == Engine.Id("spark")} {it.Source.Contains("main.dsg")}");
        engine.RegisterChanged += it => raised.Add($"{it.Name} = {it.Value}");
        engine.SoundEnded += it => raised.Add($"end of {it.Name} {it.Reason != ""}");
        var lags = new List<long>();
        engine.Beat += it => lags.Add(engine.GetClock().Rendered - it.Frame);
        engine.SetExtraLatency(0.25);
        engine.Start("main");
        engine.Play("ping");
        tape.Play(20);
        string[] wanted =
        {
            "bar 1", "beat 1:2 of main in main", "emit spark True True", "passes = 7", "end of ping True",
            "marker thème", "bar 2",
        };
        Equal("", string.Join(", ", wanted.Except(raised)));
        That(lags.Skip(1).All(lag => lag is >= 12000 and < 12000 + 2 * Tape.Step));
        Equal(7, engine.Get("passes"));

        engine.Play("ping");
        engine.Renderer.Render(new float[512], 2);
        That(!engine.TryPollHeard(out _));
        That(engine.TryPoll(out AudioEvent early) && early.Frame > engine.GetClock().Heard);
    }

    public static void TheHostsLatencyHoldsEventsBack()
    {
        using var engine = Engine.Create();
        engine.Load("game.dsb");
        engine.Renderer.OutputLatency = 48000 * 600;
        engine.Start("main");
        engine.Renderer.Render(new float[2 * 48000], 2);
        Equal((0, 48000), (engine.GetClock().Heard, engine.GetClock().Rendered));
    }

    public static void TheClockTheSongAndTheMeters()
    {
        using var tape = new Tape();
        Engine engine = tape.Engine;
        That(engine.GetLoudness() is null && !engine.GetClock().HasBeat);
        engine.MeasureLoudness();
        engine.Start("main");
        engine.Play("moteur-é", new PlayOptions { Pan = -1 });
        tape.Play(10);
        (Clock clock, SongPosition song) = (engine.GetClock(), engine.GetSong("main").Value);
        double beat = 48000 * 60 / song.Tempo, beats = clock.Heard / beat;
        Equal((48000, 64000, 64000 - engine.Renderer.Latency), (clock.Rate, clock.Rendered, clock.Heard));
        Equal((1, (int)beats + 1, 1, (int)beats + 1), (clock.Bar, clock.Beat, song.Bar, song.Beat));
        That(Math.Abs(clock.Phase - beats % 1) < 1e-3 && Math.Abs(clock.NextBeat - Math.Ceiling(beats) * beat) < 2);
        That(Math.Abs(song.Beats - beats) < 1e-3 && song.Count == song.Beats);
        That(Math.Abs(song.Seconds - clock.Heard / 48000.0) < 1e-3 && song.Length > song.Seconds);
        BusMeter meter = engine.GetMeter("sfx");
        That(meter.PeakLeft > meter.RmsLeft && meter.RmsLeft > 10 * meter.PeakRight
            && meter.PeakRight >= meter.RmsRight);
        Loudness loudness = engine.GetLoudness().Value;
        That(Math.Abs(loudness.TruePeak - 20 * Math.Log10(tape.Samples.Max(Math.Abs))) < 1);
        That(loudness.ShortTerm < loudness.Integrated && loudness.Momentary is > -50 and < 0);
        EngineStats stats = engine.GetStats();
        That(stats is { Sounds: 1, Players: 1, Voices: > 1, LostEvents: 0, Underruns: 0, Load: > 0 });
    }

    public static void AForecastComesTrue()
    {
        using var tape = new Tape();
        tape.Engine.ReportNotes("bass");
        tape.Engine.Start("main");
        tape.Play();
        using Forecast forecast = tape.Engine.CreateForecast(2);
        That(forecast.GetEvents() is null && forecast.Start is null && !forecast.IsStale);
        tape.Play();
        Equal((Tape.Step, Tape.Step + 96000, false), (forecast.Start.Value, forecast.End.Value, forecast.IsStale));
        var foreseen = forecast.GetEvents(TimeSpan.FromSeconds(1));
        tape.Play(16);
        object[] Notes(IEnumerable<AudioEvent> events) => events
            .Where(it => it.Kind == EventKind.NoteOn && it.Name == "bass" && it.Frame >= forecast.Start
                && it.Frame < forecast.End)
            .Where(it => it is { Key: > 0, Velocity: > 0, Channel: > 0, Length: > 0 })
            .Select(it => (object)(it.Frame, it.Key, it.Velocity, it.Channel, it.Length)).ToArray();
        That(Notes(foreseen).Length > 0 && Notes(foreseen).SequenceEqual(Notes(tape.Events)) && forecast.IsStale);
    }

    public static void AFeedIsHeardAtATap()
    {
        using var tape = new Tape(bank: null);
        using Feed feed = tape.Engine.LoadFeed("radio", 48000, 2, 9000, new ImportOptions { Bus = "voice" });
        using Tap tap = tape.Engine.CreateTap("voice", 8000);
        short[] sine =
            Enumerable.Range(0, 20000).Select(at => (short)(8192 * Math.Sin(at / 2 * Math.PI / 8))).ToArray();
        Equal(0, feed.Write(ReadOnlySpan<float>.Empty));
        Equal(1000, feed.Write(sine.Take(2000).Select(sample => sample / 32768f).ToArray()));
        Equal((8000, 9000), (feed.Write(sine.AsSpan(2000)), feed.Fill));
        tape.Engine.Play("radio");
        tape.Play();
        var copy = new float[4001];
        Equal(2000, tap.Read(copy));
        That(copy.Take(4000).SequenceEqual(tape.Samples.Skip(2 * tape.Engine.Renderer.Latency).Take(4000)));
        var bins = new float[64];
        tap.Spectrum(bins);
        That(Array.IndexOf(bins, bins.Max()) == 8 && Math.Abs(bins[8] - copy.Max()) < 0.01 && bins[8] > 0.1);
        Equal((0, 0), (feed.Underruns, tap.Lost));
        tape.Play(2);
        That(feed.Underruns == 1 && tap.Lost > 4000);
    }

    public static void ABankIsListedLoggedAndUnloaded()
    {
        using var tape = new Tape(new EngineConfig { Pumped = true }, bank: null);
        Engine engine = tape.Engine;
        var log = new List<(LogSeverity Severity, string Text, int Thread)>();
        engine.Logged += (severity, text) => log.Add((severity, text, Environment.CurrentManagedThreadId));
        ulong id = engine.Load("game.dsb");
        Equal(Engine.Id("jeu-é"), id);
        BankEntry Entry(string name) => engine.List("jeu-é").First(it => it.Name == name);
        That(Entry("intensity") is { Kind: EntryKind.Register, Doc: "Ça monte", Value: 3, Bank: "jeu-é" });
        That(Entry("calm") is { Kind: EntryKind.Value, Owner: "intensity" });
        That(Entry("rpm").IsLocal && !Entry("rpm").IsOut && Entry("passes").IsOut);
        That(Entry("moteur-é") is { Kind: EntryKind.Sound, IsLooping: true, Seconds: 3 });
        engine.Set("nonesüch", 1);
        tape.Play(2);
        engine.Unload(id);
        Equal(0, engine.List().Count);
        That(log.Any(it => it.Severity == LogSeverity.Info && it.Text.Contains("jeu-é")));
        That(log.Any(it => it.Severity == LogSeverity.Error && it.Text.Contains("nonesüch")));
        That(log.All(it => it.Thread == Environment.CurrentManagedThreadId));
    }

    public static void ItListensForTools()
    {
        using var engine = Engine.Create();
        engine.Listen(
            new ListenOptions { Address = "127.0.0.1:0", Token = "a long token", Name = "Jeu é", Folder = "games" });
        string notice = File.ReadAllText(Directory.GetFiles("games").Single());
        That(notice.Contains("a long token") && notice.Contains("Jeu é"));
        engine.StopListening();
        Equal(0, Directory.GetFiles("games").Length);
    }

    // The check gives ALSA one device, which writes to a file.
    public static void ItPlaysOnADevice()
    {
        using var engine = Engine.Open(new EngineConfig { Buffer = 1024 });
        Eventually(() => engine.GetDevice() != null);
        AudioDevice device = engine.GetDevice();
        That(AudioDevice.List().Any(it => it.Id == device.Id && it.Name == "A file" && it.IsDefault));
        engine.SetDevice(device.Id);
        engine.Load("game.dsb");
        engine.Start("main");
        Eventually(() => engine.GetMeter("master").PeakLeft > 0.01);
        Throws<InvalidOperationException>(() => _ = engine.Renderer);
        That(Version.TryParse(Engine.Version, out _));
    }
}
