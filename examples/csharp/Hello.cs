// Pulls ten seconds of the jungle demo as Unity's OnAudioFilterRead would, and prints what the game hears of it.
using System;
using Dalsegno;

static class Hello
{
    const int Rate = 44100, Frames = 1050;

    static void Check(dsg_status status)
    {
        if (status < 0) throw new InvalidOperationException(Dsg.Text(Dsg.dsg_last_error()));
    }

    static int Main(string[] args)
    {
        IntPtr engine;
        ulong bank, shot;
        Check(Dsg.dsg_engine_create(new dsg_config { rate = Rate }, out engine));
        Check(Dsg.dsg_load(engine, args.Length > 0 ? args[0] : "jungle.dsb", out bank));
        Check(Dsg.dsg_listen(engine, new dsg_listen_options { name = "Hello" }));
        Check(Dsg.dsg_start(engine, "main"));
        Check(Dsg.dsg_set(engine, "numberofenemies", 2));
        Check(Dsg.dsg_move_emitter(engine, "tröll", new dsg_vector { x = 2 }, null));
        Check(Dsg.dsg_play(engine, "hit", "tröll", out shot));

        var samples = new float[2 * Frames];
        var happened = dsg_event.New();
        float peak = 0;
        for (int frame = 0; frame < 10 * Rate; frame += Frames)
        {
            if (frame == 3 * Rate)
            {
                // The score would follow `location` by itself; this hurries it.
                Check(Dsg.dsg_set(engine, "location", 2));
                Check(Dsg.dsg_switch(engine, "cave", new dsg_switch_options { grid = Dsg.DSG_GRID_BEATS, via = "fill" }));
            }
            Check(Dsg.dsg_render(engine, samples, Frames));
            foreach (float sample in samples) peak = Math.Max(peak, Math.Abs(sample));
            while (Dsg.dsg_poll(engine, ref happened) == dsg_status.DSG_OK)
            {
                if (happened.kind == dsg_event_kind.DSG_EVENT_BAR)
                    Console.WriteLine("bar {0} of {1}", happened.bar, Dsg.Text(happened.sequence));
                else if (happened.kind == dsg_event_kind.DSG_EVENT_SOUND_END && happened.sound == shot)
                    Console.WriteLine("{0} ended: {1}", Dsg.Text(happened.name), Dsg.Text(happened.reason));
            }
        }

        var clock = dsg_clock.New();
        Check(Dsg.dsg_get_clock(engine, ref clock));
        Console.WriteLine("rendered {0} frames at {1} Hz; peak {2:F2}", clock.rendered, clock.rate, peak);
        Check(Dsg.dsg_engine_destroy(engine));
        return peak > 0.01f ? 0 : 1;
    }
}
