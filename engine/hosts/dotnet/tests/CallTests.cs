using System;
using System.IO;
using System.Linq;
using System.Numerics;
using Dalsegno;
using static Check;

// Each call against the line of a timeline that should sound the same, with a collection before every buffer.
static class CallTests
{
    const string Motor = "moteur-é", Cave = "grotte-é";

    public static void TheJungleHasTheSamplesOfTheCommand()
    {
        using var tape = new Tape(new EngineConfig { Rate = 44100, Seed = 7 }, bank: "jungle.dsb");
        tape.Engine.Start("main");
        tape.Play(5);
        tape.Engine.Set("numberofenemies", 5);
        tape.Engine.Play("hit");
        tape.Play(15);
        const string Calls = "0 start main\n32000f set numberofenemies 5\n32000f play hit";
        tape.CompareWith($"engine rate 44100\nengine seed 7\n{Calls}", "jungle.dsb");
        Throws<InvalidOperationException>(
            () => tape.CompareWith($"engine rate 44100\nengine seed 8\n{Calls}", "jungle.dsb"));
    }

    public static void Music()
    {
        using var tape =
            new Tape(new EngineConfig { Quality = Quality.Cubic, Dry = true, VectorUnit = VectorUnit.Plain });
        tape.Do("start main", it => it.Start("main"));
        tape.Do("set intensity 100", it => it.Set("intensity", 100));
        tape.Do("set intensity 60.5", it => it.Set("intensity", 60.5f));
        tape.Do("silence main bass", it => it.Silence("main", "bass"));
        tape.Do("unsilence main bass", it => it.Silence("main", "bass", false));
        tape.Do("goto thème", it => it.GoTo("main", "THÈME"));
        tape.Do("seek main 2.5 beats", it => it.Seek("main", Duration.Beats(2.5)));
        tape.Do("call fill", it => it.Call("main", "fill"), 5);
        tape.Do("pause main", it => it.Pause("main"));
        That(tape.Engine.IsPaused("main") && tape.Engine.GetSong("main").Value.IsPaused);
        tape.Do("resume main", it => it.Resume("main"));
        That(!tape.Engine.IsPaused("main"));
        var slowly =
            new SwitchOptions { On = MusicGrid.Beats(2), Via = "fill", At = EntryPoint.Label("deep"), Player = "main" };
        tape.Do($"switch {Cave} on 2 beats via fill at deep in main", it => it.Switch(Cave, slowly), 14);
        Equal(Engine.Id(Cave), tape.Engine.GetSong("main").Value.Sequence);
        var unevenly =
            new SwitchOptions { On = MusicGrid.Now, At = EntryPoint.Same, FadeOut = 0.1, FadeIn = Duration.Beats(0.5) };
        tape.Do("switch main on now fade out 0.1 fade in 0.5 beats at same", it => it.Switch("main", unevenly), 3);
        var back =
            new SwitchOptions { On = MusicGrid.Now, At = EntryPoint.Last, Fade = TimeSpan.FromMilliseconds(250) };
        tape.Do($"switch {Cave} on now fade 0.25 at last", it => it.Switch(Cave, back), 2);
        var again = new SwitchOptions { On = MusicGrid.Now, At = EntryPoint.Start };
        tape.Do("switch main on now at beginning", it => it.Switch("main", again));
        tape.Do($"start {Cave} on marker thème", it => it.Start(Cave, MusicGrid.Marker("thème")), 0);
        tape.Do("start fill on bar", it => it.Start("fill", MusicGrid.Bars()), 16);
        tape.Do("note piano 60 100 for 0.25 beats", it => it.PlayNote("piano", 60, 100, Duration.Beats(0.25)), 2);
        tape.Do("stop main fade 0.125 bars", it => it.FadeOut("main", Duration.Bars(0.125)), 3);
        tape.Do($"stop {Cave}", it => it.Stop(Cave));
        That(tape.Engine.GetSong("main") is null);
        tape.Compare("engine quality cubic\nengine effects off");
    }

    public static void Sounds()
    {
        using var tape = new Tape();
        Sound motor = default;
        var options = new PlayOptions { Gain = -3, Pitch = 2, Pan = -0.5f, Lowpass = 3000, From = 0.5, Fade = 0.1 };
        options.Locals["rpm"] = 10.5f;
        tape.Do($"play {Motor} as m gain -3 pitch 2 pan -0.5 lowpass 3000 from 0.5 fade 0.1 with rpm 10.5",
            it => motor = it.Play(Motor, options));
        SoundInfo info = tape.Engine.GetSound(motor);
        That(info.State == SoundState.Playing && info.Position is > 0.6 and < 0.7 && Math.Abs(info.Length - 3) < 0.01);
        tape.Do("set m.rpm 20", it => it.SetLocal(motor, "rpm", 20));
        tape.Do("set m.rpm 30.5", it => it.SetLocal(motor, "rpm", 30.5f));
        tape.Do("sound m gain -9 over 0.1", it => it.SetSound(motor, SoundSetting.Gain, -9, 0.1));
        tape.Do("sound m pitch -1", it => it.SetSound(motor, SoundSetting.Pitch, -1));
        tape.Do("sound m pan 0.5", it => it.SetSound(motor, SoundSetting.Pan, 0.5f));
        tape.Do("sound m lowpass 900", it => it.SetSound(motor, SoundSetting.Lowpass, 900));
        tape.Do("seek m 0.25", it => it.Seek(motor, 0.25));
        tape.Do("pause m", it => it.Pause(motor));
        That(tape.Engine.IsPaused(motor));
        tape.Do("resume m", it => it.Resume(new Sound(motor.Bits)));
        tape.Do("stop m fade 0.2", it => it.FadeOut(motor, 0.2), 2);
        Equal(SoundState.Ended, tape.Engine.GetSound(motor).State);
        That(tape.Events.Single(it => it.Kind == EventKind.SoundEnd).Sound == motor);
        tape.Do("start main", it => it.Start("main"));
        var onBeat = new PlayOptions { Loop = true, Next = MusicGrid.Beats() };
        tape.Do("play ping as p loop next beat", it => motor = it.Play("ping", onBeat), 8);
        tape.Do("stop p", it => it.Stop(motor));
        tape.Compare();
    }

    public static void SpaceAndTheMix()
    {
        using var tape = new Tape(new EngineConfig { Axes = Axes.Left, Unit = 0.5f });
        Vector3 ahead = Vector3.UnitZ, up = Vector3.UnitY;
        tape.Do("move tröll 3 1 2", it => it.MoveEmitter("tröll", new AudioVector(3, 1, 2)), 0);
        tape.Do($"play {Motor} on tröll", it => it.Play(Motor, new PlayOptions { Emitter = "tröll" }));
        tape.Do("play ping on tröll", it => it.Play("ping", "tröll"));
        tape.Do("set tröll.rpm 9", it => it.SetLocal("tröll", "rpm", 9));
        tape.Do("set tröll.rpm 4.5", it => it.SetLocal("tröll", "rpm", 4.5f));
        tape.Do("move tröll -3 0 2 velocity 20 0 0",
            it => it.MoveEmitter("tröll", new Vector3(-3, 0, 2), new Vector3(20, 0, 0)));
        tape.Do("aim tröll 0 0 1", it => it.AimEmitter("tröll", ahead));
        tape.Do("occlude tröll 0.5", it => it.Occlude("tröll", 0.5f));
        tape.Do("send tröll room -6", it => it.Send("tröll", "room", -6));
        tape.Do("listener 1 0 0 velocity 0 0 9 forward 0 0 -1 up 0 1 0",
            it => it.MoveListener(Vector3.UnitX, -ahead, up, 9 * ahead));
        tape.Do(
            "listener 1 -4 0 2 velocity 0 5 0 forward 0 0 1 up 0 1 0 from -3 0 3",
            it => it.PlaceListener(1, new Vector3(-4, 0, 2), ahead, up, 5 * up, new Vector3(-3, 0, 3)));
        tape.Do("listener 1 off", it => it.RemoveListener(1));
        tape.Do("speakers headphones", it => it.Speakers = Speakers.Headphones);
        Equal(Speakers.Headphones, tape.Engine.Speakers);
        tape.Do("bus sfx presence.gain -12 over 0.1", it => it.SetBus("sfx", "presence.gain", -12, 0.1));
        tape.Do("remove tröll", it => it.RemoveEmitter("tröll"));
        tape.Do("start main", it => it.Start("main"));
        tape.Do("bus music gain -6 over 0.1", it => it.SetBus("music", BusSetting.Gain, -6, 0.1));
        tape.Do("bus music lowpass 800", it => it.SetBus("music", BusSetting.Lowpass, 800));
        tape.Do("bus music reverb 0.5", it => it.SetBus("music", BusSetting.Reverb, 0.5f));
        tape.Do("bus music chorus 0.25", it => it.SetBus("music", BusSetting.Chorus, 0.25f));
        tape.Do("snapshot quiet over 0.1", it => it.Snapshot("quiet", 0.1));
        tape.Do("release quiet over 0.05", it => it.Release("quiet", 0.05));
        tape.Compare("engine axes left\nengine unit 0.5");
    }

    public static void BatchesLandOnTheirFrameOrBeat()
    {
        using var tape = new Tape();
        using Batch batch = tape.Engine.CreateBatch();
        batch.Play("ping");
        batch.SubmitAt(1234);
        batch.Start("main");
        batch.Submit();
        tape.Play();
        batch.Play(Motor);
        batch.Set("intensity", 127);
        batch.SubmitOn("main", 1.5);
        tape.Play(8);
        const string OnBeat = "6400f on main beat 1.5";
        tape.CompareWith($"0 start main\n1234f play ping\n{OnBeat} play {Motor}\n{OnBeat} set intensity 127");
    }

    public static void SavesAndRecordings()
    {
        using var tape = new Tape(bank: null);
        tape.Engine.Record();
        tape.Engine.Load("game.dsb");
        tape.Do("start main", it => it.Start("main"), 0);
        tape.Do($"play {Motor}", it => it.Play(Motor), 2);
        PendingSave pending = null;
        tape.Do("save slot", it => That((pending = it.Save()).GetBytes(TimeSpan.FromMilliseconds(2)) is null), 2);
        byte[] save = pending.GetBytes();
        pending.Dispose();
        string recording = tape.Engine.TakeRecording();
        tape.Do("restore slot", it => it.Restore(save), 2);
        tape.Do("restore slot keep music voice", it => it.Restore(save, "music", "voice"), 2);
        tape.Compare();
        recording += tape.Engine.StopRecording();
        tape.CompareWith(recording[..recording.TrimEnd().LastIndexOf('\n')]);
    }

    public static void ImportsAndLanguages()
    {
        using var tape = new Tape();
        byte[] ping = File.ReadAllBytes("project/sfx/ping.wav"), midi = File.ReadAllBytes("project/main.mid");
        var options = new ImportOptions { Bus = "music", Like = "ping", Loop = true };
        tape.Do(
            "load sound é project/sfx/ping.wav bus music like ping loop", it => it.LoadSound("é", ping, options), 0);
        tape.Do("play é", it => it.Play("é"), 6);
        tape.Do("unload é", it => it.Unload("é"));
        tape.Do("load sequence song project/main.mid bus sfx",
            it => it.LoadSequence("song", midi, new ImportOptions { Bus = "sfx" }), 0);
        tape.Do("start song", it => it.Start("song"), 2);
        tape.Do("load game.fr.dsb", it => it.Load("game.fr.dsb"), 0);
        tape.Do("language fr text ja", it => it.SetLanguage("fr", "ja"), 0);
        AudioEvent line = default;
        tape.Engine.Subtitle += heard => line = heard;
        tape.Do("play hello on zoë", it => it.Play("hello", "zoë"), 2);
        Equal(("こんにちは🎵", "Zoë", "zoë", Engine.Id("zoë")), (line.Text, line.Speaker, line.Emitter, line.EmitterId));
        That(Math.Abs(line.Seconds - 3) < 0.01 && line.Sample == "hello.fr.wav");
        tape.Compare();
    }

    public static void PcmOfEachWidthLoopsAtItsPoints()
    {
        int[] wave = Enumerable.Range(0, 2000).Select(at => at < 200 ? 0 : at % 100 - 50).ToArray();
        var looped = new ImportOptions { Loop = true, LoopStart = 500, LoopEnd = 1000 };
        float[] Heard(Action<Engine> load)
        {
            using var tape = new Tape(bank: null);
            load(tape.Engine);
            Equal(0.125, tape.Engine.List().Single().Seconds);
            tape.Engine.Play("saw");
            tape.Play(3);
            That(tape.Samples.Skip(2 * Tape.Step).Where((_, at) => at % 2 == 0).Count(sample => sample == 0) < 100);
            return tape.Samples.ToArray();
        }
        float[] floats = Heard(it => it.LoadPcm("saw", wave.Select(n => n / 128f).ToArray(), 8000, 2, looped));
        Tape.Same(
            floats, Heard(it => it.LoadPcm("saw", wave.Select(n => (short)(n * 256)).ToArray(), 8000, 2, looped)), 2);
        Tape.Same(
            floats, Heard(it => it.LoadPcm("saw", wave.Select(n => (byte)(n + 128)).ToArray(), 8000, 2, looped)), 2);
    }

    public static void RefusalsSayWhy()
    {
        using var tape = new Tape();
        Engine engine = tape.Engine;
        Refused(ErrorKind.UnknownName, "`pïng`", () => engine.Play("pïng"));
        Refused(ErrorKind.Argument, "NULL", () => engine.Start(null));
        Refused(ErrorKind.Argument, "", () => engine.Set("intensity", float.NaN));
        Refused(ErrorKind.Argument, "", () => engine.PlayNote("piano", -1, 100));
        foreach (var count in typeof(EngineConfig).GetProperties().Where(it => it.PropertyType == typeof(int)))
        {
            var config = new EngineConfig();
            count.SetValue(config, 9999999);
            Refused(ErrorKind.Argument, $"`{count.Name.ToLowerInvariant()}` is 9999999", () => Engine.Create(config));
        }
        Refused(ErrorKind.IO, "nowhère.dsb", () => engine.Load("nowhère.dsb"));
        Refused(ErrorKind.Bank, "main.mid", () => engine.Load("project/main.mid"));
        Refused(ErrorKind.Bank, "", () => engine.Load(ReadOnlyMemory<byte>.Empty));
        Refused(ErrorKind.File, "", () => engine.LoadSound("none", default));
        Refused(ErrorKind.Save, "", () => engine.Restore(default));
        Refused(ErrorKind.Recording, "", () => engine.StopRecording());
        Refused(ErrorKind.Device, "", () => engine.SetDevice(null));
        Refused(ErrorKind.Device, "Android", () => Engine.SetAndroidContext((IntPtr)16, (IntPtr)16));
        Equal("capacity", Throws<ArgumentOutOfRangeException>(() => engine.CreateTap("master", -1)).ParamName);
        Refused(ErrorKind.Full, "", () => { while (true) engine.Pause("main"); });
    }
}
