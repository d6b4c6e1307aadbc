using System;
using System.IO;
using System.Linq;
using Dalsegno;
using static Check;

// What the engine is lent lasts as long as it is needed, and no longer.
static class LifetimeTests
{
    public static void MemoryIsHeldUntilItsBankHasGone()
    {
        using var tape = new Tape(bank: null);
        WeakReference lent = null;
        Elsewhere(() =>
        {
            byte[] bytes = File.ReadAllBytes("game.dsb");
            lent = new WeakReference(bytes);
            tape.Engine.Load(bytes);
        });
        tape.Do("play stream", it => it.Play("stream"), 0);
        tape.Do("start main", it => it.Start("main"), 10);
        tape.Compare();
        That(lent.IsAlive);
        tape.Engine.Unload("jeu-é");
        Eventually(() => tape.Play() >= 0 && !lent.IsAlive);
    }

    public static void AStreamIsReadAsItPlaysAndThenClosed()
    {
        using var tape = new Tape(bank: null);
        WeakReference<Disk> lent = null;
        Elsewhere(() =>
        {
            var stream = new Disk();
            lent = new WeakReference<Disk>(stream);
            tape.Engine.Load(stream);
        });
        tape.Do("play stream", it => it.Play("stream"), 20);
        tape.Compare();
        That(lent.TryGetTarget(out Disk disk) && disk.CanRead);
        tape.Dispose();
        That(!disk.CanRead);

        using var kept = new Disk();
        using (var engine = Engine.Create()) engine.Load(kept, leaveOpen: true);
        That(kept.CanRead);
    }

    public static void AStreamThatThrowsIsReported()
    {
        using var tape = new Tape(bank: null);
        var broken = new Disk { IsBroken = true };
        DalsegnoException refusal = Throws<DalsegnoException>(() => tape.Engine.Load(broken));
        That(refusal is { Kind: ErrorKind.IO, InnerException: IOException } && !broken.CanRead);
        tape.Play();
        string log = "";
        tape.Engine.Logged += (_, text) => log += text;
        var disk = new Disk();
        tape.Engine.Load(disk);
        disk.IsBroken = true;
        tape.Engine.Play("stream");
        Eventually(() => tape.Play() >= 0 && log.Contains("the disc is scratched"));
    }

    public static void AnEffectIsHeldUntilItIsRemoved()
    {
        using Tape plain = new(), tape = new();
        WeakReference lent = null;
        Elsewhere(() =>
        {
            float[] gains = { 0.5f, 0 };
            lent = new WeakReference(gains);
            tape.Engine.InsertEffect("music", (planes, channels) =>
            {
                for (int at = 0; at < planes.Length; at++) planes[at] *= gains[at / (planes.Length / channels)];
                return 0;
            });
        });
        foreach (Tape each in new[] { plain, tape })
        {
            each.Engine.Start("main");
            each.Play(3);
        }
        That(lent.IsAlive);
        float Ratio(int side) => Power(tape, side) / Power(plain, side);
        That(Math.Abs(Ratio(0) - 0.25) < 0.03 && Ratio(1) < 0.03);
        tape.Engine.RemoveEffect("music");
        Eventually(() => tape.Play() >= 0 && !lent.IsAlive);

        int latency = tape.Engine.Renderer.Latency;
        tape.Engine.InsertEffect("music", (_, _) => 0, latency: 300);
        tape.Play();
        Equal(latency + 300, tape.Engine.Renderer.Latency);
    }

    public static void AnEffectThatThrowsIsPassedBy()
    {
        using var tape = new Tape();
        int told = 0;
        tape.Engine.Logged += (severity, text) =>
            told += severity == LogSeverity.Error && text.Contains("oops") ? 1 : 0;
        tape.Engine.InsertEffect("music", (_, _) => throw new FormatException("oops"));
        tape.Engine.Start("main");
        That(tape.Play(3) > 0.01 && told == 1);
    }

    public static void AForgottenEngineLetsGoOfAllButNotWhileItsRendererIsHeld()
    {
        var disk = new Disk();
        var held = new Renderer[1];
        Elsewhere(() =>
        {
            var engine = Engine.Create();
            engine.Logged += (_, _) => engine.Stop("main");
            engine.Load(disk);
            held[0] = engine.Renderer;
        });
        Collect();
        Elsewhere(() => That(held[0].Render(new float[2], 2) && disk.CanRead));
        held[0] = null;
        Eventually(() =>
        {
            Collect();
            return !disk.CanRead;
        });
    }

    public static void WhatIsDisposedSaysSo()
    {
        var tape = new Tape();
        Engine engine = tape.Engine;
        using Batch batch = engine.CreateBatch();
        using Forecast forecast = engine.CreateForecast(1);
        using PendingSave save = engine.Save();
        Tap tap = engine.CreateTap("master", 100);
        engine.Start("main");
        engine.Beat += _ => engine.Dispose();
        tape.Play();
        engine.Dispose();
        tap.Dispose();
        Action[] calls = { () => engine.Play("ping"), engine.Update, batch.Submit, () => forecast.GetEvents() };
        foreach (Action call in calls) Equal("Dalsegno.Engine", Throws<ObjectDisposedException>(call).ObjectName);
        Equal("Dalsegno.Tap", Throws<ObjectDisposedException>(() => tap.Read(new float[2])).ObjectName);
        That(save.GetBytes().Length > 0 && tape.Events.Last().Sequence == "main");
    }

    // The process must still end, and cleanly.
    public static void AnEngineMayBeLeftPlayingAtTheEnd()
    {
        var engine = Engine.Open();
        AppDomain.CurrentDomain.SetData("engine", engine);
        int calls = 0;
        engine.Logged += (_, _) => { };
        engine.Load(new Disk());
        engine.InsertEffect("sfx", (_, _) => ++calls);
        engine.Play("stream", new PlayOptions { Loop = true });
        Eventually(() => calls > 0);
    }

    static float Power(Tape tape, int side) =>
        tape.Samples.Where((_, at) => at > 4000 && at % 2 == side).Sum(it => it * it);

    // It gives a little at a time, as any stream may.
    sealed class Disk : MemoryStream
    {
        internal volatile bool IsBroken;

        internal Disk() : base(File.ReadAllBytes("game.dsb")) { }

        public override int Read(Span<byte> buffer) =>
            IsBroken
                ? throw new IOException("the disc is scratched")
                : base.Read(buffer[..Math.Min(buffer.Length, 1000)]);
    }
}
