#nullable enable

namespace Dalsegno
{
    /// <summary>What is being heard now. Frames count from the engine's first.</summary>
    public readonly struct Clock
    {
        readonly dsg_clock raw;

        internal Clock(dsg_clock raw) => this.raw = raw;

        /// <summary>Frames a second.</summary>
        public int Rate => (int)raw.rate;

        /// <summary>The frame that is leaving the speakers. It moves smoothly between buffers.</summary>
        public long Heard => (long)raw.heard;

        /// <summary>The first frame that has not been rendered, and so the earliest on which a call can land.</summary>
        public long Rendered => (long)raw.rendered;

        /// <summary>Whether music is heard. Otherwise all that follows is 0.</summary>
        public bool HasBeat => raw.has_beat != 0;

        /// <summary>The frame on which the next beat falls, if the tempo holds.</summary>
        public long NextBeat => (long)raw.next_beat;

        /// <summary>From 1; a pickup lies in bar 0.</summary>
        public int Bar => raw.bar;

        /// <summary>From 1, within the bar.</summary>
        public int Beat => raw.beat;

        /// <summary>How much of the beat has passed, from 0 to 1.</summary>
        public float Phase => raw.phase;
    }

    /// <summary>Where a player is heard to be.</summary>
    public readonly struct SongPosition
    {
        readonly dsg_song raw;

        internal SongPosition(dsg_song raw) => this.raw = raw;

        /// <summary>Whether it stands still.</summary>
        public bool IsPaused => raw.paused != 0;

        /// <summary>The <see cref="Engine.Id"/> of the sequence that it is playing.</summary>
        public ulong Sequence => raw.sequence;

        /// <summary>From the start of that, at its written tempo. A loop or a jump takes it back.</summary>
        public double Seconds => raw.seconds;

        /// <summary>The sequence's length, in the same seconds.</summary>
        public double Length => raw.length;

        /// <summary>The same place in beats, from 0 at bar 1.</summary>
        public double Beats => raw.beats;

        /// <summary>The beats that it has played, counted on through loops, jumps and switches.</summary>
        public double Count => raw.count;

        /// <summary>Beats a minute.</summary>
        public double Tempo => raw.tempo;

        /// <summary>From 1; a pickup lies in bar 0.</summary>
        public int Bar => raw.bar;

        /// <summary>From 1, within the bar.</summary>
        public int Beat => raw.beat;
    }

    /// <summary>A bus's recent level, where 1 is full scale.</summary>
    public readonly struct BusMeter
    {
        readonly dsg_meter raw;

        internal BusMeter(dsg_meter raw) => this.raw = raw;

        /// <summary>The left channel's peak.</summary>
        public float PeakLeft => raw.peak_left;

        /// <summary>The right channel's.</summary>
        public float PeakRight => raw.peak_right;

        /// <summary>The left channel's RMS.</summary>
        public float RmsLeft => raw.rms_left;

        /// <summary>The right channel's.</summary>
        public float RmsRight => raw.rms_right;

        /// <summary>The dB that its compressors take off, and on the master the limiter too.</summary>
        public float Reduction => raw.reduction;
    }

    /// <summary>The output's loudness by EBU R 128. Each is minus infinity in silence.</summary>
    public readonly struct Loudness
    {
        readonly dsg_loudness raw;

        internal Loudness(dsg_loudness raw) => this.raw = raw;

        /// <summary>Over the last 0.4 s, in LUFS.</summary>
        public float Momentary => raw.momentary;

        /// <summary>Over the last 3 s.</summary>
        public float ShortTerm => raw.short_term;

        /// <summary>Since measuring began, with the pauses left out.</summary>
        public float Integrated => raw.integrated;

        /// <summary>The highest since then, in dBTP.</summary>
        public float TruePeak => raw.true_peak;
    }

    /// <summary>How busy the engine is.</summary>
    public readonly struct EngineStats
    {
        readonly dsg_stats raw;

        internal EngineStats(dsg_stats raw) => this.raw = raw;

        /// <summary>Voices that are being mixed.</summary>
        public int Voices => (int)raw.voices;

        /// <summary>Voices that keep their place but are not heard.</summary>
        public int VirtualVoices => (int)raw.virtual_voices;

        /// <summary>Sounds that are playing.</summary>
        public int Sounds => (int)raw.sounds;

        /// <summary>Players that are open.</summary>
        public int Players => (int)raw.players;

        /// <summary>Time spent rendering over the time rendered. Near 1 the audio breaks up.</summary>
        public float Load => raw.load;

        /// <summary>Events that were dropped because too many were waiting.</summary>
        public long LostEvents => (long)raw.lost_events;

        /// <summary>How often the engine's own device has run dry.</summary>
        public long Underruns => (long)raw.underruns;
    }
}
