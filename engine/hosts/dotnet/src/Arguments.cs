#nullable enable
using System;

namespace Dalsegno
{
    /// <summary>
    /// A length of time. A plain number is seconds. The default is what the bank says, or else just long enough not
    /// to click.
    /// </summary>
    public readonly struct Duration
    {
        internal readonly double Length;
        internal readonly uint Unit;

        Duration(double length, uint unit) => (Length, Unit) = (length, unit);

        /// <summary>In seconds.</summary>
        public static Duration Seconds(double seconds) => new Duration(seconds, Dsg.DSG_SECONDS);

        /// <summary>In beats of the music that is playing.</summary>
        public static Duration Beats(double beats) => new Duration(beats, Dsg.DSG_BEATS);

        /// <summary>In bars of the music that is playing.</summary>
        public static Duration Bars(double bars) => new Duration(bars, Dsg.DSG_BARS);

        /// <summary>Takes a number as seconds.</summary>
        public static implicit operator Duration(double seconds) => Seconds(seconds);

        /// <summary>Takes a span of time.</summary>
        public static implicit operator Duration(TimeSpan time) => Seconds(time.TotalSeconds);
    }

    /// <summary>
    /// The points in the music that a call waits for. The default is at once or, for a switch, what the bank says.
    /// </summary>
    public readonly struct MusicGrid
    {
        internal readonly uint Kind, Count;
        internal readonly string? Name;

        MusicGrid(uint kind, int count = 0, string? name = null) =>
            (Kind, Count, Name) = (kind, Native.Count(count, nameof(count)), name);

        /// <summary>At once.</summary>
        public static MusicGrid Now => new MusicGrid(Dsg.DSG_GRID_NOW);

        /// <summary>The end of the sequence, or of a loop's pass.</summary>
        public static MusicGrid End => new MusicGrid(Dsg.DSG_GRID_END);

        /// <summary>Every so many beats from bar 1.</summary>
        public static MusicGrid Beats(int count = 1) => new MusicGrid(Dsg.DSG_GRID_BEATS, count);

        /// <summary>Every so many bars from bar 1.</summary>
        public static MusicGrid Bars(int count = 1) => new MusicGrid(Dsg.DSG_GRID_BARS, count);

        /// <summary>The marker of this name, or any.</summary>
        public static MusicGrid Marker(string? name = null) => new MusicGrid(Dsg.DSG_GRID_MARKER, 0, name);
    }

    /// <summary>Where a switch enters its sequence. The default is where the bank says, or else the start.</summary>
    public readonly struct EntryPoint
    {
        internal readonly uint Kind;
        internal readonly string? Name;

        EntryPoint(uint kind, string? name = null) => (Kind, Name) = (kind, name);

        /// <summary>At the start.</summary>
        public static EntryPoint Start => new EntryPoint(Dsg.DSG_ENTER_START);

        /// <summary>On the beat that the old sequence has reached.</summary>
        public static EntryPoint Same => new EntryPoint(Dsg.DSG_ENTER_SAME);

        /// <summary>Where the sequence was last left, or else at its start.</summary>
        public static EntryPoint Last => new EntryPoint(Dsg.DSG_ENTER_LAST);

        /// <summary>At a label.</summary>
        public static EntryPoint Label(string name) => new EntryPoint(Dsg.DSG_ENTER_LABEL, name);
    }

    /// <summary>What the game can set on a bus.</summary>
    public enum BusSetting
    {
        /// <summary>
        /// In dB, up to 48, added to the rest. The one for a volume slider: minus infinity is silence.
        /// </summary>
        Gain = (int)Dsg.DSG_BUS_GAIN,
        /// <summary>The cutoff in Hz; 20000 is off.</summary>
        Lowpass = (int)Dsg.DSG_BUS_LOWPASS,
        /// <summary>The send to the reverb, 0 to 1.</summary>
        Reverb = (int)Dsg.DSG_BUS_REVERB,
        /// <summary>The send to the chorus, 0 to 1.</summary>
        Chorus = (int)Dsg.DSG_BUS_CHORUS,
    }

    /// <summary>What the game can set on a sound.</summary>
    public enum SoundSetting
    {
        /// <summary>In dB, up to 48. Minus infinity is silence.</summary>
        Gain = (int)Dsg.DSG_SOUND_GAIN,
        /// <summary>In semitones, from -96 to 96.</summary>
        Pitch = (int)Dsg.DSG_SOUND_PITCH,
        /// <summary>From -1, the left, to 1.</summary>
        Pan = (int)Dsg.DSG_SOUND_PAN,
        /// <summary>The cutoff in Hz; 20000 is off.</summary>
        Lowpass = (int)Dsg.DSG_SOUND_LOWPASS,
    }
}
