#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Dalsegno
{
    /// <summary>How to play a sound. All of it holds from the first sample, on top of what the bank says.</summary>
    public sealed class PlayOptions
    {
        /// <summary>The emitter that it comes from.</summary>
        public string? Emitter { get; set; }

        /// <summary>In dB.</summary>
        public float Gain { get; set; }

        /// <summary>In semitones.</summary>
        public float Pitch { get; set; }

        /// <summary>From -1, the left, to 1.</summary>
        public float Pan { get; set; }

        /// <summary>A cutoff in Hz, or 0 for none.</summary>
        public float Lowpass { get; set; }

        /// <summary>How far into its sample it starts.</summary>
        public Duration From { get; set; }

        /// <summary>The length of a fade in.</summary>
        public Duration Fade { get; set; }

        /// <summary>Whether it repeats, whatever the bank says.</summary>
        public bool? Loop { get; set; }

        /// <summary>What it waits for in the music. With no music it plays at once.</summary>
        public MusicGrid Next { get; set; }

        /// <summary>The first values of local registers. On an emitter those are the emitter's.</summary>
        public IDictionary<string, float> Locals { get; } = new Dictionary<string, float>();

        internal dsg_local[] LowerLocals() =>
            Locals.Select(it => new dsg_local { name = it.Key, value = it.Value }).ToArray();

        internal dsg_play_options Lower() => new dsg_play_options
        {
            emitter = Emitter,
            gain = Gain,
            pitch = Pitch,
            pan = Pan,
            lowpass = Lowpass,
            from = From.Length,
            from_unit = From.Unit,
            fade = Fade.Length,
            fade_unit = Fade.Unit,
            repeat = Native.Repeat(Loop),
            grid = Next.Kind,
            count = Next.Count,
            marker = Next.Name,
        };
    }

    /// <summary>How to change sequence. What is left out comes from the bank's transitions.</summary>
    public sealed class SwitchOptions
    {
        /// <summary>When.</summary>
        public MusicGrid On { get; set; }

        /// <summary>Where to enter.</summary>
        public EntryPoint At { get; set; }

        /// <summary>The player, if it is not <c>main</c>.</summary>
        public string? Player { get; set; }

        /// <summary>A sequence to play in between.</summary>
        public string? Via { get; set; }

        /// <summary>The length of a cross-fade.</summary>
        public Duration Fade { get; set; }

        /// <summary>How long the old sequence fades out, in place of <see cref="Fade"/>.</summary>
        public Duration FadeOut { get; set; }

        /// <summary>How long the new one fades in, in place of <see cref="Fade"/>.</summary>
        public Duration FadeIn { get; set; }

        internal dsg_switch_options Lower() => new dsg_switch_options
        {
            grid = On.Kind,
            count = On.Count,
            marker = On.Name,
            enter = At.Kind,
            label = At.Name,
            player = Player,
            via = Via,
            fade = Fade.Length,
            fade_unit = Fade.Unit,
            fade_out = FadeOut.Length,
            fade_out_unit = FadeOut.Unit,
            fade_in = FadeIn.Length,
            fade_in_unit = FadeIn.Unit,
        };
    }

    /// <summary>How a sound, a sequence or a feed from outside a bank is to play.</summary>
    public sealed class ImportOptions
    {
        /// <summary>Where it plays. Otherwise a sound is on <c>sfx</c> and a sequence on <c>music</c>.</summary>
        public string? Bus { get; set; }

        /// <summary>
        /// A sound or sequence whose bus, limits, gain and other settings it takes, but not its script.
        /// </summary>
        public string? Like { get; set; }

        /// <summary>Whether it repeats.</summary>
        public bool? Loop { get; set; }

        /// <summary>The first frame of PCM that repeats.</summary>
        public int LoopStart { get; set; }

        /// <summary>The frame after the last that does. With 0, all of it repeats.</summary>
        public int LoopEnd { get; set; }

        internal static dsg_import_options Lower(
            ImportOptions? options, uint format = 0, int rate = 0, int channels = 0) =>
            new dsg_import_options
            {
                format = format,
                rate = Native.Count(rate, nameof(rate)),
                channels = Native.Count(channels, nameof(channels)),
                bus = options?.Bus,
                like = options?.Like,
                repeat = Native.Repeat(options?.Loop),
                loop_start = Native.Count(options?.LoopStart ?? 0, nameof(LoopStart)),
                loop_end = Native.Count(options?.LoopEnd ?? 0, nameof(LoopEnd)),
            };
    }

    /// <summary>Where and how a game listens for tools. Null picks the default, which is given in brackets.</summary>
    public sealed class ListenOptions
    {
        /// <summary>An IP address and a port (a free port on loopback, which no other machine can reach).</summary>
        public string? Address { get; set; }

        /// <summary>What a tool must know: 8 to 128 bytes, on one line (a new random one).</summary>
        public string? Token { get; set; }

        /// <summary>What tools call the game (the name of the program).</summary>
        public string? Name { get; set; }

        /// <summary>Where it leaves its address and token for the user's tools (where they look).</summary>
        public string? Folder { get; set; }

        internal dsg_listen_options Lower() =>
            new dsg_listen_options { address = Address, token = Token, name = Name, folder = Folder };
    }
}
