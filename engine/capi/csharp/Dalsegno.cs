// C# bindings for Dalsegno. The manual is dalsegno.h, from which engine/capi/generate makes this file.
using System;
using System.Runtime.InteropServices;

namespace Dalsegno
{
    // What a function returns. Errors are negative. A refused call changes nothing.
    public enum dsg_status
    {
        // Done.
        DSG_OK = 0,
        // Not an error: there is no event, no further device, or no save yet.
        DSG_EMPTY = 1,
        // A pointer is NULL, text is not UTF-8, a struct's size is not set, or a number is NaN or out of range.
        DSG_ERROR_ARGUMENT = -1,
        // The engine, batch or save has been destroyed, or is not of the kind that this function takes.
        DSG_ERROR_HANDLE = -2,
        // No loaded bank has that name as that kind of thing.
        DSG_ERROR_UNKNOWN_NAME = -3,
        // There is no room just now. The call may be made again.
        DSG_ERROR_FULL = -4,
        // A file cannot be read, or an address cannot be listened on.
        DSG_ERROR_IO = -5,
        // The bank is damaged, too new, too large for this engine, or at odds with one that is loaded.
        DSG_ERROR_BANK = -6,
        // The save is damaged or too new.
        DSG_ERROR_SAVE = -7,
        // There is no such sound device, or this engine or library has none of its own.
        DSG_ERROR_DEVICE = -8,
        // No recording is being made, one is already, or it has a gap.
        DSG_ERROR_RECORDING = -9,
        // A fault in Dalsegno itself.
        DSG_ERROR_INTERNAL = -10,
        // An audio or MIDI file is damaged, of an unknown kind or past a limit, or this library reads none.
        DSG_ERROR_FILE = -11,
    }

    // The kinds of event. Later versions may add more, so ignore any that you do not know.
    public enum dsg_event_kind
    {
        // None of those below.
        DSG_EVENT_OTHER = 0,
        // A beat began in some player.
        DSG_EVENT_BEAT = 1,
        // A bar began. It follows the bar's first beat, on the same frame.
        DSG_EVENT_BAR = 2,
        // The music passed a marker, or a sound one of its sample's.
        DSG_EVENT_MARKER = 3,
        // A script ran `emit`.
        DSG_EVENT_EMIT = 4,
        // A script changed a global register.
        DSG_EVENT_REGISTER = 5,
        // A sequence began.
        DSG_EVENT_SEQUENCE_START = 6,
        // A sequence is over, though it may ring on.
        DSG_EVENT_SEQUENCE_END = 7,
        // The music jumped: to the label named, round a loop, or by a seek.
        DSG_EVENT_JUMP = 8,
        // A sound started, or a chain went on to its next sample.
        DSG_EVENT_SOUND_START = 9,
        // A sound that started is over, for whatever reason.
        DSG_EVENT_SOUND_END = 10,
        // A sound is fading out to make room for another.
        DSG_EVENT_SOUND_STOLEN = 11,
        // A sound was refused. No end follows.
        DSG_EVENT_SOUND_BLOCKED = 12,
        // Something went wrong, and the rest plays on.
        DSG_EVENT_ERROR = 13,
        // The stream named was not read in time. It comes back in its right place.
        DSG_EVENT_STARVED = 14,
        // The audio moved to the device named or, if the name is empty, there is none and time runs on in silence.
        DSG_EVENT_DEVICE_CHANGED = 15,
        // A note of the part named began. See dsg_report_notes.
        DSG_EVENT_NOTE_ON = 16,
        // It was let go.
        DSG_EVENT_NOTE_OFF = 17,
        // A line of dialogue began, or goes on after a restore. It follows the line's DSG_EVENT_SOUND_START.
        DSG_EVENT_SUBTITLE = 18,
        // A line was cut short, and `reason` says why. This comes before the subtitle of any line that takes its place.
        DSG_EVENT_INTERRUPTED = 19,
    }

    // What is fixed when an engine is made. Zero picks the default, which is given in brackets.
    [StructLayout(LayoutKind.Sequential)]
    public sealed class dsg_config
    {
        uint size = (uint)Marshal.SizeOf(typeof(dsg_config));
        // Frames a second, from 8000 to 192000 (48000).
        public uint rate;
        // Decides every random choice.
        public ulong seed;
        // The id or name of the device for dsg_engine_open (the system's default, wherever that moves).
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string device;
        // The frames to ask the device for in each buffer (512).
        public uint buffer;
        // The resampler: a DSG_QUALITY_ constant.
        public uint quality;
        // The widest vector unit to use: a DSG_VECTORS_ constant. All give the same samples.
        public uint vector_unit;
        // If not 0, leaves out reverb and chorus.
        public uint dry;
        // If not 0, dsg_render waits for streams, so that they never starve. For rendering faster than real time.
        public uint offline;
        // The most voices that are audible at once; a bank may ask for fewer (256).
        public uint voices;
        // Sounds that play at once, heard or not (512).
        public uint sounds;
        // Players that are open at once (32).
        public uint players;
        // Emitters that exist at once (512).
        public uint emitters;
        // Global registers in all the banks that are ever loaded (1024).
        public uint registers;
        // Buses in all the banks that are ever loaded (64).
        public uint buses;
        // Banks that are loaded at once (16).
        public uint banks;
        // Calls that may wait for the renderer, and a quarter as many that may wait for their frame (2048).
        public uint queue;
        // Events that may wait to be polled (1024).
        public uint events;
        // Streamed samples that play at once (24).
        public uint streams;
        // Must be 0.
        public uint reserved;
        // If not 0, no thread is started to read streams and free banks: the host calls dsg_pump instead. Where there
        // are no threads, as in a browser, this is always so.
        public uint pumped;
        // Must be 0.
        public uint padding;
        // What the player listens on, and so the channels of each frame: a DSG_SPEAKERS_ constant (stereo).
        public uint speakers;
        // Must be 0.
        public uint unused;
        // Which way the game's coordinates run: a DSG_AXES_ constant. With the wrong hand, left and right change places.
        public uint axes;
        // The metres in one unit of the game's positions and velocities (1).
        public float unit;
    }

    // A sound device that can play.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_device
    {
        uint size;
        public static dsg_device New() { return new dsg_device { size = (uint)Marshal.SizeOf(typeof(dsg_device)) }; }
        // 1 if the system's default is this one.
        public uint is_default;
        // Stays the same from run to run, so a game may keep it among its settings.
        public IntPtr id;
        // For showing to the player.
        public IntPtr name;
    }

    // Called once, when the engine has finished with what `user` stands for, or has refused it: on the engine's streams
    // thread, or inside the call that gives it, loads, pumps or destroys. It must not call Dalsegno.
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    public delegate void dsg_release_fn(IntPtr user);

    // Reads up to `length` bytes from `offset` in a bank's file. Returns how many, or a negative number if it failed.
    // It is called inside the load and then on the streams thread, never on two at once. It must not call Dalsegno.
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    public delegate long dsg_read_fn(IntPtr user, ulong offset, IntPtr buffer, UIntPtr length);

    // How to change sequence. What is zero comes from the bank's transitions.
    [StructLayout(LayoutKind.Sequential)]
    public sealed class dsg_switch_options
    {
        uint size = (uint)Marshal.SizeOf(typeof(dsg_switch_options));
        // When: a DSG_GRID_ constant.
        public uint grid;
        // The beats or bars of that grid.
        public uint count;
        // Where to enter: a DSG_ENTER_ constant.
        public uint enter;
        // The marker of DSG_GRID_MARKER.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string marker;
        // The label of DSG_ENTER_LABEL.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string label;
        // The player, if it is not `main`.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string player;
        // A sequence to play in between.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string via;
        // The length of a cross-fade.
        public double fade;
        // Its unit, such as DSG_SECONDS.
        public uint fade_unit;
        // Must be 0.
        public uint reserved;
        // How long the old sequence fades out, in place of `fade`.
        public double fade_out;
        // How long the new one fades in, in place of `fade`.
        public double fade_in;
        // The unit of `fade_out`.
        public uint fade_out_unit;
        // The unit of `fade_in`.
        public uint fade_in_unit;
    }

    // A place, a velocity or a direction, in the game's axes and unit. Each field says what it is by default.
    [StructLayout(LayoutKind.Sequential)]
    public sealed class dsg_vector
    {
        // To the right of a listener at rest.
        public float x;
        // Above it.
        public float y;
        // Behind it.
        public float z;
    }

    // How to play a sound. All of it holds from the first sample, on top of what the bank says. Zero changes nothing.
    [StructLayout(LayoutKind.Sequential)]
    public sealed class dsg_play_options
    {
        uint size = (uint)Marshal.SizeOf(typeof(dsg_play_options));
        // A DSG_REPEAT_ constant.
        public uint repeat;
        // The emitter that it comes from.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string emitter;
        // The marker of DSG_GRID_MARKER.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string marker;
        // In dB.
        public float gain;
        // In semitones.
        public float pitch;
        // From -1 to 1.
        public float pan;
        // A cutoff in Hz.
        public float lowpass;
        // How far into its sample it starts.
        public double from;
        // The length of a fade in.
        public double fade;
        // The unit of `from`; 0 is seconds.
        public uint from_unit;
        // The unit of `fade`; 0 is seconds.
        public uint fade_unit;
        // What it waits for in `main`, or else in the oldest player: a DSG_GRID_ constant. With no music it plays at once.
        public uint grid;
        // The beats or bars of that grid.
        public uint count;
    }

    // The first value of a local register.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_local
    {
        // The register.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string name;
        // From 0 to 127.
        public float value;
    }

    // What dsg_sound_query fills. Times are those of the sound's sample, whatever its pitch. For a sound with no sample,
    // they are those of the oldest sound that it plays.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_sound_info
    {
        uint size;
        public static dsg_sound_info New() { return new dsg_sound_info { size = (uint)Marshal.SizeOf(typeof(dsg_sound_info)) }; }
        // A DSG_STATE_ constant.
        public uint state;
        // Seconds into its sample, as far as has been rendered. It goes back with each pass of a loop.
        public double position;
        // The seconds in its sample. Until that has been picked, the longest that it may be.
        public double length;
    }

    // What a sound, a sequence or a feed from outside a bank is, and how it is to play.
    [StructLayout(LayoutKind.Sequential)]
    public sealed class dsg_import_options
    {
        uint size = (uint)Marshal.SizeOf(typeof(dsg_import_options));
        // A DSG_REPEAT_ constant.
        public uint repeat;
        // Where it plays. Otherwise a sound is on `sfx` and a sequence on `music`.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string bus;
        // A sound or sequence whose bus, limits, gain and other settings it takes, but not its script. By default that is
        // the one of its own name, if a bank has one.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string like;
        // For PCM: a DSG_FORMAT_ constant.
        public uint format;
        // Its frames a second, from 1000 to 768000.
        public uint rate;
        // 1, or 2 that are interleaved. 0 is 1.
        public uint channels;
        // The first frame of PCM that repeats when the sound loops.
        public uint loop_start;
        // The frame after the last that does. With 0, all of it repeats.
        public uint loop_end;
        // Must be 0.
        public uint reserved;
    }

    // What dsg_feed_query fills.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_feed_info
    {
        uint size;
        public static dsg_feed_info New() { return new dsg_feed_info { size = (uint)Marshal.SizeOf(typeof(dsg_feed_info)) }; }
        // The frames that have been written and not yet played.
        public uint fill;
        // How often it has run dry while it was playing.
        public ulong underruns;
    }

    // One thing in a bank. Fields that do not apply to its kind are empty or 0. Later versions may add fields, and kinds.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_entry
    {
        // How large the library has made it.
        uint size;
        public static dsg_entry New() { return new dsg_entry { size = (uint)Marshal.SizeOf(typeof(dsg_entry)) }; }
        // A DSG_ENTRY_ constant.
        public uint kind;
        // As the composer wrote it.
        public IntPtr name;
        // The bank that holds it. It is empty for what was loaded from outside a bank.
        public IntPtr bank;
        // A value's register, a label's or part's sequence, or a bus's parent.
        public IntPtr owner;
        // What the composer says of a register.
        public IntPtr doc;
        // The length of a sequence as written, or of a sound's longest sample.
        public double seconds;
        // A register's default, or a named value's number.
        public int value;
        // 1 if each sound, emitter and player has its own of this register.
        public uint is_local;
        // 1 if scripts write this register, and the game reads it.
        public uint is_out;
        // 1 if this sound or sequence repeats until it is stopped.
        public uint is_looping;
    }

    // Takes one entry, which lasts with its texts until it returns. It may call Dalsegno.
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    public delegate void dsg_entry_fn(IntPtr user, IntPtr entry);

    // Takes one message, which lasts until it returns. It is called on the streams thread or inside dsg_pump, never on two
    // threads at once. It must not call Dalsegno.
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    public delegate void dsg_log_fn(IntPtr user, uint level, IntPtr message);

    // Changes a bus's audio in place. `planes` holds `frames` samples of its first channel, then as many of the next, and
    // so on, in WAV's order; for headphones, the left, the right and 16 of ambisonics. Returns the frames for which it may still sound once its input has fallen silent; after those
    // it is not called until the bus sounds again. It is called on the audio thread, where it must not lock, allocate,
    // wait or call Dalsegno.
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    public delegate uint dsg_effect_fn(IntPtr user, IntPtr planes, uint channels, uint frames);

    // The output's loudness by EBU R 128. Each is -INFINITY in silence, and changes ten times a second.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_loudness
    {
        uint size;
        public static dsg_loudness New() { return new dsg_loudness { size = (uint)Marshal.SizeOf(typeof(dsg_loudness)) }; }
        // Over the last 0.4 s, in LUFS.
        public float momentary;
        // Over the last 3 s.
        public float short_term;
        // Since measuring began, with the pauses left out.
        public float integrated;
        // The highest since then, in dBTP.
        public float true_peak;
    }

    // Something that happened. Fields that do not apply to its kind are 0 or "", and never NULL. Its texts last
    // as long as the engine, so an event may be copied and kept.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_event
    {
        uint size;
        public static dsg_event New() { return new dsg_event { size = (uint)Marshal.SizeOf(typeof(dsg_event)) }; }
        // What happened.
        public dsg_event_kind kind;
        // When. An event can be polled before it is heard, except by dsg_poll_heard.
        public ulong frame;
        // The hash of `name`.
        public ulong id;
        // The sound that it is about, if the game played it.
        public ulong sound;
        // The marker, sequence, sound, register or other thing that it is about.
        public IntPtr name;
        // The player that it happened in.
        public IntPtr player;
        // The sequence that it happened in.
        public IntPtr sequence;
        // The statement that caused it, and where that was written.
        public IntPtr source;
        // Why it happened or, for an error, what went wrong.
        public IntPtr reason;
        // A register's new value.
        public int value;
        // The bar of a beat, from 1.
        public int bar;
        // The beat within that bar, from 1.
        public int beat;
        // Always 0.
        public uint reserved;
        // A note's key, as it sounds.
        public uint key;
        // A note's velocity.
        public uint velocity;
        // A note's MIDI channel, from 1.
        public uint channel;
        // The frames that a note or a beat will last if the tempo holds, or 0 for a note that the game is holding.
        public uint length;
        // The emitter of the sound that it is about or that it happened in.
        public IntPtr emitter;
        // The path, in its project, of the sample that this sound picked.
        public IntPtr sample;
        // A line's text.
        public IntPtr text;
        // Who says it.
        public IntPtr speaker;
        // The hash of `emitter`.
        public ulong emitter_id;
        // How long a line has to go, if it is left alone.
        public double seconds;
    }

    // What is being heard now. Frames count from the engine's first.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_clock
    {
        uint size;
        public static dsg_clock New() { return new dsg_clock { size = (uint)Marshal.SizeOf(typeof(dsg_clock)) }; }
        // Frames a second.
        public uint rate;
        // The frame that is leaving the speakers. It moves smoothly between buffers, and never back unless
        // dsg_set_latency adds to the delay.
        public ulong heard;
        // The first frame that has not been rendered, and so the earliest on which a call can land.
        public ulong rendered;
        // The frame on which the next beat falls, if the tempo holds.
        public ulong next_beat;
        // 1 while `main`, or else the oldest player, is heard. Otherwise `next_beat` and the rest are 0.
        public uint has_beat;
        // From 1; a pickup lies in bar 0.
        public int bar;
        // From 1, within the bar.
        public int beat;
        // How much of the beat has passed, from 0 to 1.
        public float phase;
    }

    // A bus's recent level, where 1 is full scale.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_meter
    {
        uint size;
        public static dsg_meter New() { return new dsg_meter { size = (uint)Marshal.SizeOf(typeof(dsg_meter)) }; }
        // The left channel's peak.
        public float peak_left;
        // The right channel's.
        public float peak_right;
        // The left channel's RMS.
        public float rms_left;
        // The right channel's.
        public float rms_right;
        // The dB that its compressors take off, and on the master the limiter too.
        public float reduction;
    }

    // How busy the engine is.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_stats
    {
        uint size;
        public static dsg_stats New() { return new dsg_stats { size = (uint)Marshal.SizeOf(typeof(dsg_stats)) }; }
        // Voices that are being mixed.
        public uint voices;
        // Voices that keep their place but are not heard.
        public uint virtual_voices;
        // Sounds that are playing.
        public uint sounds;
        // Players that are open.
        public uint players;
        // Time spent rendering over the time rendered, in about the last half second. Near 1 the audio breaks up.
        public float load;
        // Events that were dropped because too many were waiting to be polled.
        public ulong lost_events;
        // How often the engine's own device has said that it ran dry. It is 0 where the host pulls the audio.
        public ulong underruns;
    }

    // Where a player is heard to be.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_song
    {
        uint size;
        public static dsg_song New() { return new dsg_song { size = (uint)Marshal.SizeOf(typeof(dsg_song)) }; }
        // 1 while it stands still.
        public uint paused;
        // The hash of the name of the sequence that it is playing.
        public ulong sequence;
        // From the start of that, at its written tempo. A loop or a jump takes it back.
        public double seconds;
        // The sequence's length, in the same seconds.
        public double length;
        // The same place in beats, from 0 at bar 1. A pickup's are negative.
        public double beats;
        // The beats that the player has played, counted on through loops, jumps, switches and calls. Until the first of
        // those it equals `beats`, and it always has the same fraction. dsg_batch_submit_on goes by it.
        public double count;
        // Beats a minute, with what scripts have made of the tempo.
        public double tempo;
        // From 1; a pickup lies in bar 0.
        public int bar;
        // From 1, within the bar.
        public int beat;
    }

    // How a forecast stands.
    [StructLayout(LayoutKind.Sequential)]
    public struct dsg_forecast_state
    {
        uint size;
        public static dsg_forecast_state New() { return new dsg_forecast_state { size = (uint)Marshal.SizeOf(typeof(dsg_forecast_state)) }; }
        // 1 once it can no longer be trusted: the game has made a call that may change the music, the music has departed
        // from it, or all of it has been rendered.
        public uint stale;
        // The first frame that it covers, which is the first that had not been rendered.
        public ulong start;
        // The frame after its last.
        public ulong end;
        // How many events it holds.
        public uint count;
        // Always 0.
        public uint reserved;
    }

    // How much of a save is restored.
    [StructLayout(LayoutKind.Sequential)]
    public sealed class dsg_restore_options
    {
        uint size = (uint)Marshal.SizeOf(typeof(dsg_restore_options));
        // Must be 0.
        public uint reserved;
        // Up to 16 buses, with commas between them, such as "music,ambience". All that is on them, or on those below them,
        // plays on as it is, and nothing that the save has there is brought back.
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string keep;
    }

    // Where and how a game listens for tools. NULL picks the default, which is given in brackets.
    [StructLayout(LayoutKind.Sequential)]
    public sealed class dsg_listen_options
    {
        uint size = (uint)Marshal.SizeOf(typeof(dsg_listen_options));
        // Must be 0.
        public uint reserved;
        // An IP address and a port, such as "0.0.0.0:7340" (a free port on loopback, which no other machine can reach).
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string address;
        // What a tool must know: 8 to 128 bytes, on one line (a new random one).
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string token;
        // What tools call the game (the name of the program).
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string name;
        // Where it leaves its address and token for the user's tools (where they look).
        [MarshalAs(UnmanagedType.LPUTF8Str)] public string folder;
    }

    public static class Dsg
    {
#if (UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "dalsegno";
#endif

        // Copies text that the library gave out.
        public static string Text(IntPtr utf8)
        {
            if (utf8 == IntPtr.Zero) return null;
            int length = 0;
            while (Marshal.ReadByte(utf8, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(utf8, bytes, 0, length);
            return System.Text.Encoding.UTF8.GetString(bytes);
        }

        // For dsg_config.quality: windowed sinc. The default, 0, is this, or DSG_QUALITY_SPU for a `ps1` bank.
        public const uint DSG_QUALITY_SINC = 1;

        // Cubic interpolation.
        public const uint DSG_QUALITY_CUBIC = 2;

        // Linear interpolation.
        public const uint DSG_QUALITY_LINEAR = 3;

        // The PlayStation's interpolation.
        public const uint DSG_QUALITY_SPU = 4;

        // For dsg_config.vector_unit: nothing wider than AVX2. The default, 0, is the best there is.
        public const uint DSG_VECTORS_AVX2 = 1;

        // Only what every processor of this family has.
        public const uint DSG_VECTORS_BASELINE = 2;

        // No vectors.
        public const uint DSG_VECTORS_PLAIN = 3;

        // For dsg_config.axes: a listener at rest has +x to its right, +y up and -z ahead, as in Godot and Bevy. The default.
        public const uint DSG_AXES_RIGHT = 0;

        // +x right, +y up and +z ahead, as in Unity.
        public const uint DSG_AXES_LEFT = 1;

        // +x right, +z up and +y ahead, as in Blender.
        public const uint DSG_AXES_RIGHT_Z_UP = 2;

        // +y right, +z up and +x ahead, as in Unreal.
        public const uint DSG_AXES_LEFT_Z_UP = 3;

        // For a `grid`: at once. The default, 0, is this for a start, and for a switch what the bank says or the next bar.
        public const uint DSG_GRID_NOW = 1;

        // Every `count` beats from bar 1. A count of 0 is 1.
        public const uint DSG_GRID_BEATS = 2;

        // Every `count` bars from bar 1.
        public const uint DSG_GRID_BARS = 3;

        // The marker named `marker`, or any if that is NULL.
        public const uint DSG_GRID_MARKER = 4;

        // The end of the sequence, or of a loop's pass.
        public const uint DSG_GRID_END = 5;

        // For dsg_switch_options.enter: at the start. The default, 0, is where the bank says, or else this.
        public const uint DSG_ENTER_START = 1;

        // On the beat that the old sequence has reached.
        public const uint DSG_ENTER_SAME = 2;

        // At `label`.
        public const uint DSG_ENTER_LABEL = 3;

        // Where the sequence was last left, or else at its start.
        public const uint DSG_ENTER_LAST = 4;

        // For a `unit`: the length is ignored, and is what the bank says, or else just long enough not to click.
        public const uint DSG_DEFAULT_TIME = 0;

        // The length is in seconds.
        public const uint DSG_SECONDS = 1;

        // The length is in beats of the music that is playing.
        public const uint DSG_BEATS = 2;

        // The length is in bars of the music that is playing.
        public const uint DSG_BARS = 3;

        // For dsg_set_bus: dB, up to 48, added to what the bank, snapshots and scripts set. The one for a volume slider:
        // -INFINITY is silence.
        public const uint DSG_BUS_GAIN = 0;

        // The cutoff in Hz; 20000 is off.
        public const uint DSG_BUS_LOWPASS = 1;

        // The send to the reverb, 0 to 1.
        public const uint DSG_BUS_REVERB = 2;

        // The send to the chorus, 0 to 1.
        public const uint DSG_BUS_CHORUS = 3;

        // For dsg_play_options.repeat: until it is stopped. The default, 0, is as the bank says.
        public const uint DSG_REPEAT_LOOP = 1;

        // Its sample plays once.
        public const uint DSG_REPEAT_ONCE = 2;

        // For dsg_sound_control: dB, up to 48. -INFINITY is silence.
        public const uint DSG_SOUND_GAIN = 0;

        // Semitones, from -96 to 96.
        public const uint DSG_SOUND_PITCH = 1;

        // From -1, the left, to 1.
        public const uint DSG_SOUND_PAN = 2;

        // The cutoff in Hz; 20000 is off.
        public const uint DSG_SOUND_LOWPASS = 3;

        // For dsg_sound_info.state: it has ended, or never started.
        public const uint DSG_STATE_ENDED = 0;

        // It plays, whether or not it is heard.
        public const uint DSG_STATE_PLAYING = 1;

        // It waits for its grid or its frame.
        public const uint DSG_STATE_WAITING = 2;

        // It stands still, by its own pause or one above it.
        public const uint DSG_STATE_PAUSED = 3;

        // It has been stopped, and is fading or running its `on stop` handlers.
        public const uint DSG_STATE_STOPPING = 4;

        // For dsg_import_options.format: 8-bit samples, with silence at 128. The default, 0, is a whole file.
        public const uint DSG_FORMAT_U8 = 1;

        // 16-bit samples.
        public const uint DSG_FORMAT_I16 = 2;

        // Floats from -1 to 1. They are kept at 16 bits.
        public const uint DSG_FORMAT_F32 = 3;

        // For dsg_entry.kind: a bank, which comes before all that it holds.
        public const uint DSG_ENTRY_BANK = 1;

        // A register. Its named values follow it.
        public const uint DSG_ENTRY_REGISTER = 2;

        // A named value of a register.
        public const uint DSG_ENTRY_VALUE = 3;

        // A sound.
        public const uint DSG_ENTRY_SOUND = 4;

        // A sequence. Its labels and parts follow it.
        public const uint DSG_ENTRY_SEQUENCE = 5;

        // A marker or label in a sequence.
        public const uint DSG_ENTRY_LABEL = 6;

        // A track or stem of a sequence.
        public const uint DSG_ENTRY_PART = 7;

        // A declared player.
        public const uint DSG_ENTRY_PLAYER = 8;

        // A bus.
        public const uint DSG_ENTRY_BUS = 9;

        // A snapshot.
        public const uint DSG_ENTRY_SNAPSHOT = 10;

        // For a log's `level`: a bank came or went, or the device changed.
        public const uint DSG_LOG_INFO = 1;

        // Part of a file was skipped or mended, or a stream was late.
        public const uint DSG_LOG_WARNING = 2;

        // Something went wrong, and the rest plays on.
        public const uint DSG_LOG_ERROR = 3;

        // For dsg_config.speakers: two channels, left and right. Channels are always in WAV's order.
        public const uint DSG_SPEAKERS_STEREO = 0;

        // One channel.
        public const uint DSG_SPEAKERS_MONO = 1;

        // Two, with sounds that have a place filtered as a head would.
        public const uint DSG_SPEAKERS_HEADPHONES = 2;

        // Four: left, right, back left and back right.
        public const uint DSG_SPEAKERS_QUAD = 3;

        // Six: left, right, centre, LFE, surround left and surround right.
        public const uint DSG_SPEAKERS_5_1 = 4;

        // Eight: left, right, centre, LFE, back left, back right, side left and side right.
        public const uint DSG_SPEAKERS_7_1 = 5;

        // What went wrong in the calling thread's last call that failed, in words. Never NULL.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern IntPtr dsg_last_error();

        // The library's version, such as "1.2.3".
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern IntPtr dsg_version();

        // Makes an engine whose audio the host pulls with dsg_render. `config` may be NULL.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_engine_create(dsg_config config, out IntPtr engine);

        // Destroys an engine or a batch; NULL does nothing. When it returns the engine is silent, its threads have ended,
        // every `release` has been called and nothing that the host lent is read again. For that it waits for a read, a load
        // or a dsg_render that is under way. The engine's batches then refuse every call, and its saves keep what they have;
        // both must still be destroyed.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_engine_destroy(IntPtr engine);

        // Makes a batch. Functions marked [batch] take it in place of the engine, and their calls then wait to land
        // together, so that no script sees some of them without the rest. Destroy it with dsg_engine_destroy.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_batch_create(IntPtr engine, out IntPtr batch);

        // Sends a batch's calls, to land on exactly `frame` of the clock, or at once if that is 0 or has been rendered.
        // The batch is then empty and can be used again. If it is refused it keeps its calls.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_batch_submit(IntPtr batch, ulong frame);

        // The hash of a name, as in dsg_event.id and the _ID constants of `dalsegno build --header`.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_id([MarshalAs(UnmanagedType.LPUTF8Str)] string name, out ulong id);

        // Makes an engine that plays through a sound device. It follows the system's default and outlives the loss of a
        // device. While there is none it runs in silence, and looks for one. `config` may be NULL.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_engine_open(dsg_config config, out IntPtr engine);

        // Lists the devices: count `index` up from 0, which makes a fresh list, until it returns DSG_EMPTY.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_list_device(uint index, ref dsg_device device);

        // The device that is playing, or DSG_EMPTY if there is none.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_get_device(IntPtr engine, ref dsg_device device);

        // Moves to the device with this id or name or, with NULL, follows the system's default. While a chosen device is
        // away, the default stands in for it. If it is listed but will not open, DSG_EVENT_ERROR says why.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_device(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string device);

        // Fills `samples` with so many interleaved frames, from -1 to 1. They are stereo unless dsg_config.speakers or
        // dsg_set_output_speakers says otherwise. If it fails it leaves silence, but a host that uses other layouts must then
        // clear the buffer itself. It never locks, allocates or waits, and the samples do not depend on how they are cut into
        // buffers.
        // [audio thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_render(IntPtr engine, [Out] float[] samples, uint frames);

        // The same as dsg_render, rounded to 16 bits.
        // [audio thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_render_i16(IntPtr engine, [Out] short[] samples, uint frames);

        // The frames by which the limiter delays the output: the engine's frame N is frame N + latency of it.
        // [audio thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_latency(IntPtr engine, out uint frames);

        // Says that the host's buffers are for these speakers from now on, as when it has opened another device. While the
        // engine mixes for others, each of their channels goes to the nearest.
        // [audio thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_output_speakers(IntPtr engine, uint speakers);

        // Tells the clock how many frames pass between a call of dsg_render and its first frame being heard.
        // [audio thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_output_latency(IntPtr engine, uint frames);

        // Loads a bank from a file, on the calling thread. Several may be loaded. One of the same name is replaced, and
        // the music keeps its place. `id`, which may be NULL, gets the hash of the bank's name.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_load(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string path,
            out ulong id);

        // The same from memory, whose samples are not copied if it starts on an even address. It must stay unchanged until
        // `release` is called or, if that is NULL, until the engine is destroyed.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_load_memory(
            IntPtr engine,
            IntPtr bytes,
            UIntPtr length,
            dsg_release_fn release,
            IntPtr user,
            out ulong id);

        // The same through the game's own file system, for a file of `length` bytes. `release` may be NULL.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_load_reader(
            IntPtr engine,
            dsg_read_fn read,
            ulong length,
            dsg_release_fn release,
            IntPtr user,
            out ulong id);

        // Unloads the sound or sequence from outside that has this name, or else the bank. What it is playing fades out.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_unload(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bank);

        // For an engine made with dsg_config.pumped, reads streams ahead and frees the banks that are gone. Call it at least
        // every 50 ms. For any other engine it only tells the log what waits.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_pump(IntPtr engine);

        // Opens a player, declared or named after its sequence. Starting one that runs does nothing.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_start(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string player);

        // The same, on a grid of `main`, or else of the oldest player. `marker` may be NULL.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_start_on(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string player,
            uint grid,
            uint count,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string marker);

        // Changes what a player plays. `options` may be NULL.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_switch(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string sequence,
            dsg_switch_options options);

        // Makes a player play a sequence, and then go on where it was.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_call(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string player,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string sequence);

        // Makes a player jump to a label of the sequence that it is playing.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_goto(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string player,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string label);

        // Silences the tracks or stems of one name in a sequence whatever its scripts say or, with 0, lets them sound.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_silence(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string sequence,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string part,
            uint silent);

        // Writes a global register. The value saturates to 0..127. It never finds the queue full, and an unknown name is
        // reported as an event.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            int value);

        // The same for a local register of an emitter or a player.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_local(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string target,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            int value);

        // Plays a sound, from `emitter` unless that is NULL. An emitter comes into being when it is first named. `sound`
        // may be NULL, and gets 0 if the call fails. If the sound's own limits refuse it, DSG_EVENT_SOUND_BLOCKED follows.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_play(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string emitter,
            out ulong sound);

        // Stops every player, sequence, sound, emitter or bus of this name, after its `on stop` handlers. It never finds
        // the queue full.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_stop(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string target);

        // The same, over a length of time.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_fade_out(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string target,
            double length,
            uint unit);

        // Holds everything of this name where it is.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_pause(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string target);

        // Lets it go on.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_resume(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string target);

        // dsg_set_local for one sound. If the sound has an emitter this writes the emitter's register, which all the sounds
        // on that emitter share.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_set(
            IntPtr engine,
            ulong sound,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            int value);

        // dsg_stop for one sound. One that is waiting for its frame never starts.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_stop(IntPtr engine, ulong sound);

        // dsg_fade_out for one sound.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_fade_out(IntPtr engine, ulong sound, double length, uint unit);

        // dsg_pause for one sound.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_pause(IntPtr engine, ulong sound);

        // dsg_resume for one sound.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_resume(IntPtr engine, ulong sound);

        // Places an emitter. If `velocity` is NULL, Doppler follows successive positions. It never finds the queue full.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_move_emitter(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string emitter,
            dsg_vector position,
            dsg_vector velocity);

        // Forgets an emitter. Its one-shots play out where it was, and its loops stop.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_remove_emitter(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string emitter);

        // Places listener 0; `velocity` may be NULL. Until then it is at the origin, and faces as dsg_config.axes says.
        // It never finds the queue full.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_move_listener(
            IntPtr engine,
            dsg_vector position,
            dsg_vector velocity,
            dsg_vector forward,
            dsg_vector up);

        // Moves one setting of a bus, a DSG_BUS_ constant, over a length of time. It never finds the queue full.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_bus(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bus,
            uint setting,
            float value,
            double length,
            uint unit);

        // The same for a setting of one of its effects, such as "presence.hz", or for a send, such as "sends.cave". The value
        // is in the project file's unit. It takes the place of the bank's, and snapshots lie over it.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_bus_value(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bus,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string setting,
            float value,
            double length,
            uint unit);

        // Lays a snapshot of the mix on top of the others.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_snapshot(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            double length,
            uint unit);

        // Lifts a snapshot, which restores what lies under it.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_release(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            double length,
            uint unit);

        // dsg_play with `options`, which may be NULL, and with `count` first values of local registers. On an emitter those
        // are the emitter's registers.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_play_with(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            dsg_play_options options,
            [In] dsg_local[] locals,
            uint count,
            out ulong sound);

        // Moves one setting of a sound, a DSG_SOUND_ constant, over a length of time. It replaces the game's last value, and
        // acts on top of the bank and scripts. It never finds the queue full.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_control(
            IntPtr engine,
            ulong sound,
            uint setting,
            float value,
            double length,
            uint unit);

        // Cross-fades a sound and its layers to so many seconds into their samples. Past the end, a loop wraps and any other
        // sample ends.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_seek(IntPtr engine, ulong sound, double seconds);

        // Says whether a sound is playing, where it is and how long it is. The game's own play, seek, pause, resume and stop
        // of it are seen at once, and all else after the next buffer.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_query(IntPtr engine, ulong sound, ref dsg_sound_info info);

        // dsg_set with a fraction. Conditions see the nearest whole number, while binds, curves, layers and blends follow in
        // between.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_float(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            float value);

        // dsg_set_local with a fraction.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_local_float(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string target,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            float value);

        // dsg_sound_set with a fraction.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_set_float(
            IntPtr engine,
            ulong sound,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            float value);

        // Makes a sound from `length` bytes of PCM, or of a file in any format that a project can use. It works on the calling
        // thread, and the bytes are not kept. `options` may be NULL. Until dsg_unload is given its name, the sound stands in
        // for any other of that name. It takes no place among dsg_config.banks.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_load_sound(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            IntPtr bytes,
            UIntPtr length,
            dsg_import_options options);

        // The same for a sequence, from a MIDI file with its markers and commands. It plays on the instruments of the loaded
        // bank that has the most.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_load_sequence(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            IntPtr bytes,
            UIntPtr length,
            dsg_import_options options);

        // Makes a sound whose audio the game writes while it plays, through a ring of `capacity` frames. `options` gives its
        // rate and channels, and a format of DSG_FORMAT_I16 or DSG_FORMAT_F32. Play it, stop it and unload it by its name.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_load_feed(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            uint capacity,
            dsg_import_options options,
            out IntPtr feed);

        // Adds as many frames from `length` bytes as there is room for. `frames`, which may be NULL, gets how many.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_feed_write(
            IntPtr feed,
            IntPtr bytes,
            UIntPtr length,
            out uint frames);

        // Says how full a feed is, and how often it has run dry.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_feed_query(IntPtr feed, ref dsg_feed_info info);

        // Ends the writing, before or after the engine is destroyed; NULL does nothing. What has been written plays on.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_feed_destroy(IntPtr feed);

        // Begins to copy what a bus plays, after its effects and its gain. Up to `capacity` frames wait to be taken.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_tap_create(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bus,
            uint capacity,
            out IntPtr tap);

        // Takes up to `frames` of the oldest frames that are waiting, as interleaved stereo. `taken` gets how many, and `lost`
        // how many have ever been dropped because too many were waiting. Either may be NULL.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_tap_read(
            IntPtr tap,
            [Out] float[] samples,
            uint frames,
            out uint taken,
            out ulong lost);

        // Takes all the frames that are waiting, and gives the spectrum of the latest 2 * `count`. `count` is a power of two
        // from 16 to 8192. The bins lie evenly from 0 Hz to just under half the engine's rate, and a sine in both channels
        // reads as its amplitude.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_tap_spectrum(IntPtr tap, [Out] float[] bins, uint count);

        // Ends a tap, before or after the engine is destroyed; NULL does nothing.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_tap_destroy(IntPtr tap);

        // Calls `each` for everything in the bank of this name before it returns. With a `bank` of NULL it lists every bank,
        // and then all that was loaded from outside one.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_list(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bank,
            dsg_entry_fn each,
            IntPtr user);

        // Has `log` told of errors, warnings and news within a few milliseconds, whether or not the game polls for events.
        // Once this has returned, the callback before it is not called again. `log` may be NULL.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_log(IntPtr engine, dsg_log_fn log, IntPtr user);

        // Puts an effect of the game's own on a bus, after the bank's effects and in place of any other of the game's. The
        // other buses are delayed to match its `latency`, of at most 16384 frames. It stays through reloads and restores, and
        // a recording does not hold it. `release` may be NULL.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_insert_effect(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bus,
            dsg_effect_fn process,
            uint latency,
            dsg_release_fn release,
            IntPtr user);

        // Fades the game's own effect out of a bus, if it has one. It may be called until its `release` has been.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_remove_effect(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bus);

        // Starts afresh to measure the output's loudness or, if `on` is 0, stops. It costs the audio thread some time.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_measure_loudness(IntPtr engine, uint on);

        // The latest reading, or DSG_EMPTY unless the renderer is measuring.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_get_loudness(IntPtr engine, ref dsg_loudness loudness);

        // Points an emitter, for the cones of its sounds. Until then they are heard alike from all sides. `forward` may have
        // any length but 0. It never finds the queue full.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_aim_emitter(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string emitter,
            dsg_vector forward);

        // Says how much lies between an emitter and the listener, from 0 to 1. Each sound says what that does to it, and the
        // change is smoothed. It never finds the queue full.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_occlude(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string emitter,
            float amount);

        // Has an emitter's sounds feed a bus too, such as the room that it is in. `level` is in dB, up to 24, and -INFINITY
        // takes the send away. An emitter has four at most. It never finds the queue full.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_send(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string emitter,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bus,
            float level);

        // dsg_move_listener for one of the listeners 0 to 3. Number 0 is always there, and another comes into being. Each
        // sound is heard by the nearest. Unless `focus` is NULL, distance, cones and Doppler are measured from that point,
        // such as the character that a camera follows, and `velocity` is that point's.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_place_listener(
            IntPtr engine,
            uint number,
            dsg_vector position,
            dsg_vector velocity,
            dsg_vector forward,
            dsg_vector up,
            dsg_vector focus);

        // Takes away one of the listeners 1 to 3.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_remove_listener(IntPtr engine, uint number);

        // Mixes for other speakers from now on. Everything plays on through a dip of 5 ms, but the tails of effects end. An
        // engine on a device opens that again if the channels differ. A host's buffers keep their channels until it calls
        // dsg_set_output_speakers.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_speakers(IntPtr engine, uint speakers);

        // What the engine mixes for: a DSG_SPEAKERS_ constant.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_get_speakers(IntPtr engine, out uint speakers);

        // Chooses the language in which lines are spoken and that of their subtitles, from the next line on. `text` may be
        // NULL, for the same as `voice`. Load the voice's bank first: that of "fr" beside game.dsb is game.fr.dsb. A restore
        // brings back the languages of its save.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_language(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string voice,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string text);

        // The next event, or DSG_EMPTY if none is waiting. It allocates only to keep a name that it has not met before.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_poll(IntPtr engine, ref dsg_event @event);

        // Like dsg_poll, but an event waits until the clock says that it is heard. A light that flashes on each beat then needs
        // no timer of its own.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_poll_heard(IntPtr engine, ref dsg_event @event);

        // Reads a global register.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_get(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string name,
            out int value);

        // Sets `paused` to 1 if anything of this name stands still, by its own pause or by one of its bus, emitter or player,
        // and else to 0. The game's pause or resume of this very name is seen at once, and all else after the next buffer.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_is_paused(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string target,
            out uint paused);

        // dsg_is_paused for one sound.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_sound_is_paused(IntPtr engine, ulong sound, out uint paused);

        // What is being heard now, with the limiter's, the device's and the game's own latency allowed for.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_get_clock(IntPtr engine, ref dsg_clock clock);

        // A bus's recent level. The root is "master".
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_get_meter(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string bus,
            ref dsg_meter meter);

        // Voice counts and the renderer's load.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_get_stats(IntPtr engine, ref dsg_stats stats);

        // Where a player is heard to be, whether it is moving or paused, or DSG_EMPTY while it plays nothing. Like the clock,
        // this moves smoothly between buffers and allows for all latency.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_get_song(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string player,
            ref dsg_song song);

        // Adds a delay of the game's own, from -2 to 2 seconds, to what dsg_get_clock and dsg_get_song allow for, whether the
        // engine has a device or is pulled. This is for what a player calibrates. The audio itself does not change.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_set_latency(IntPtr engine, double seconds);

        // Moves a player within the sequence that it is playing, even while it is paused. DSG_SECONDS count from the start,
        // and DSG_BEATS and DSG_BARS from 0 at bar 1: in 4/4, the third beat of bar 9 is 8.5 bars.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_seek(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string player,
            double position,
            uint unit);

        // Plays a note on one of a bank's instruments, for a length of time. With DSG_DEFAULT_TIME it is held until that key
        // is played again, and a `velocity` of 0 only lets the key go. dsg_stop and dsg_pause take the instrument's name.
        // [any thread] [batch]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_play_note(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string instrument,
            uint key,
            uint velocity,
            double length,
            uint unit);

        // Has the notes of the tracks named `part`, or else of a `channel` from 1, polled as DSG_EVENT_NOTE_ON and
        // DSG_EVENT_NOTE_OFF or, if `on` is 0, no longer. NULL and 0 stand for every part. Choices add up, and outlast
        // restores and reloads.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_report_notes(
            IntPtr engine,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string part,
            uint channel,
            uint on);

        // Sends a batch's calls, to land when a player's dsg_song.count comes to `count`, or at once if it is past that. A
        // pause or a change of tempo moves them with the music. If the player stops first, they are dropped.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_batch_submit_on(
            IntPtr batch,
            [MarshalAs(UnmanagedType.LPUTF8Str)] string player,
            double count);

        // Asks what the music will do in the next so many seconds, up to 60, if the game changes nothing: the notes of every
        // part, beats, bars, markers, jumps, the starts and ends of sequences, and the music's `emit`s and writes. It follows
        // loops, branches, chance and the calls that are already scheduled, and is exact to the frame.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_forecast_create(IntPtr engine, double seconds, out IntPtr forecast);

        // How a forecast stands, or DSG_EMPTY if the renderer has not run within `wait_ms`. The first call after it has plays
        // a copy of the engine's state ahead in silence, on the caller's thread.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_forecast_get(
            IntPtr forecast,
            uint wait_ms,
            ref dsg_forecast_state state);

        // One of a forecast's events, from 0 and in order of frame, or DSG_EMPTY if there are not so many yet.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_forecast_event(IntPtr forecast, uint index, ref dsg_event @event);

        // Frees a forecast; NULL does nothing.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_forecast_destroy(IntPtr forecast);

        // Asks for a save of the whole musical state, even in mid-note. It is made when the renderer next runs.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_save_create(IntPtr engine, out IntPtr save);

        // A save's bytes, which last until it is destroyed, or DSG_EMPTY if it has not been made within `wait_ms`, or
        // never will be because its engine has been destroyed.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_save_bytes(
            IntPtr save,
            uint wait_ms,
            out IntPtr bytes,
            out UIntPtr length);

        // Frees a save; NULL does nothing.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_save_destroy(IntPtr save);

        // Goes back to a save, whose banks should be loaded first, though they may have been rebuilt. A damaged one is
        // refused, and playback is untouched. What the game has set on buses stays as it is, pauses too.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_restore(IntPtr engine, IntPtr bytes, UIntPtr length);

        // The same with `options`, which may be NULL, as for a quick-load that leaves the music playing. Registers and the mix
        // go back all the same, but for the registers that the music writes for the game.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_restore_with(
            IntPtr engine,
            IntPtr bytes,
            UIntPtr length,
            dsg_restore_options options);

        // Starts to record a timeline that `dalsegno render` turns into the very samples that the player hears. Started
        // in mid-game, it dips the sound for a few milliseconds and cuts the reverb's tail.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_record(IntPtr engine);

        // Takes the text that has been recorded since the last time, so that a long recording can go to a file as it grows.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_take_recording(IntPtr engine, out IntPtr text);

        // Ends the recording, and gives the rest of its text.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_stop_recording(IntPtr engine, out IntPtr text);

        // Lets the simulator and `dalsegno attach` watch and change the running game. `options` may be NULL. It listens on
        // threads of its own until the engine is destroyed, in place of any earlier call. A tool needs the token, which one of
        // the same user on this machine finds by itself. A library built without DALSEGNO_ATTACH gives DSG_ERROR_ARGUMENT.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_listen(IntPtr engine, dsg_listen_options options);

        // Sends any tool away, and ceases to listen. The banks that it sent play on.
        // [any thread]
        [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
        public static extern dsg_status dsg_stop_listening(IntPtr engine);
    }
}
