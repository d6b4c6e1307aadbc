#nullable enable

namespace Dalsegno
{
    /// <summary>Something that happened. What does not apply to its kind is empty or 0.</summary>
    public readonly struct AudioEvent
    {
        readonly dsg_event raw;

        internal AudioEvent(dsg_event raw, EventTexts texts)
        {
            this.raw = raw;
            Name = texts[raw.name];
            Player = texts[raw.player];
            Sequence = texts[raw.sequence];
            Source = texts[raw.source];
            Reason = texts[raw.reason];
            Emitter = texts[raw.emitter];
            Sample = texts[raw.sample];
            Text = texts[raw.text];
            Speaker = texts[raw.speaker];
        }

        /// <summary>What happened.</summary>
        public EventKind Kind => (EventKind)raw.kind;

        /// <summary>When, on the engine's <see cref="Clock"/>.</summary>
        public long Frame => (long)raw.frame;

        /// <summary>The marker, sequence, sound, register or other thing that it is about.</summary>
        public string Name { get; }

        /// <summary>The hash of <see cref="Name"/>.</summary>
        public ulong Id => raw.id;

        /// <summary>The sound that it is about, if the game played it.</summary>
        public Sound Sound => new Sound(raw.sound);

        /// <summary>The player that it happened in.</summary>
        public string Player { get; }

        /// <summary>The sequence that it happened in.</summary>
        public string Sequence { get; }

        /// <summary>The statement that caused it, and where that was written.</summary>
        public string Source { get; }

        /// <summary>Why it happened or, for an error, what went wrong.</summary>
        public string Reason { get; }

        /// <summary>A register's new value.</summary>
        public int Value => raw.value;

        /// <summary>The bar of a beat, from 1.</summary>
        public int Bar => raw.bar;

        /// <summary>The beat within that bar, from 1.</summary>
        public int Beat => raw.beat;

        /// <summary>A note's key, as it sounds.</summary>
        public int Key => (int)raw.key;

        /// <summary>A note's velocity.</summary>
        public int Velocity => (int)raw.velocity;

        /// <summary>A note's MIDI channel, from 1.</summary>
        public int Channel => (int)raw.channel;

        /// <summary>The frames that a note or a beat will last if the tempo holds.</summary>
        public long Length => raw.length;

        /// <summary>The emitter of the sound that it is about or that it happened in.</summary>
        public string Emitter { get; }

        /// <summary>The hash of <see cref="Emitter"/>.</summary>
        public ulong EmitterId => raw.emitter_id;

        /// <summary>The path, in its project, of the sample that this sound picked.</summary>
        public string Sample { get; }

        /// <summary>A line's text.</summary>
        public string Text { get; }

        /// <summary>Who says it.</summary>
        public string Speaker { get; }

        /// <summary>How long a line has to go, if it is left alone.</summary>
        public double Seconds => raw.seconds;
    }

    /// <summary>The kinds of <see cref="AudioEvent"/>. Later versions may add more.</summary>
    public enum EventKind
    {
        /// <summary>None of those below.</summary>
        Other = (int)dsg_event_kind.DSG_EVENT_OTHER,
        /// <summary>A beat began in some player.</summary>
        Beat = (int)dsg_event_kind.DSG_EVENT_BEAT,
        /// <summary>A bar began. It follows the bar's first beat.</summary>
        Bar = (int)dsg_event_kind.DSG_EVENT_BAR,
        /// <summary>The music passed a marker, or a sound one of its sample's.</summary>
        Marker = (int)dsg_event_kind.DSG_EVENT_MARKER,
        /// <summary>A script ran <c>emit</c>.</summary>
        Emit = (int)dsg_event_kind.DSG_EVENT_EMIT,
        /// <summary>A script changed a global register.</summary>
        Register = (int)dsg_event_kind.DSG_EVENT_REGISTER,
        /// <summary>A sequence began.</summary>
        SequenceStart = (int)dsg_event_kind.DSG_EVENT_SEQUENCE_START,
        /// <summary>A sequence is over, though it may ring on.</summary>
        SequenceEnd = (int)dsg_event_kind.DSG_EVENT_SEQUENCE_END,
        /// <summary>The music jumped: to the label named, round a loop, or by a seek.</summary>
        Jump = (int)dsg_event_kind.DSG_EVENT_JUMP,
        /// <summary>A sound started, or a chain went on to its next sample.</summary>
        SoundStart = (int)dsg_event_kind.DSG_EVENT_SOUND_START,
        /// <summary>A sound that started is over, for whatever reason.</summary>
        SoundEnd = (int)dsg_event_kind.DSG_EVENT_SOUND_END,
        /// <summary>A sound is fading out to make room for another.</summary>
        SoundStolen = (int)dsg_event_kind.DSG_EVENT_SOUND_STOLEN,
        /// <summary>A sound was refused. No end follows.</summary>
        SoundBlocked = (int)dsg_event_kind.DSG_EVENT_SOUND_BLOCKED,
        /// <summary>Something went wrong, and the rest plays on.</summary>
        Error = (int)dsg_event_kind.DSG_EVENT_ERROR,
        /// <summary>The stream named was not read in time. It comes back in its right place.</summary>
        Starved = (int)dsg_event_kind.DSG_EVENT_STARVED,
        /// <summary>The audio moved to the device named or, if the name is empty, there is none.</summary>
        DeviceChanged = (int)dsg_event_kind.DSG_EVENT_DEVICE_CHANGED,
        /// <summary>A note of the part named began. See <see cref="Engine.ReportNotes"/>.</summary>
        NoteOn = (int)dsg_event_kind.DSG_EVENT_NOTE_ON,
        /// <summary>It was let go.</summary>
        NoteOff = (int)dsg_event_kind.DSG_EVENT_NOTE_OFF,
        /// <summary>A line of dialogue began, or goes on after a restore.</summary>
        Subtitle = (int)dsg_event_kind.DSG_EVENT_SUBTITLE,
        /// <summary>A line was cut short.</summary>
        Interrupted = (int)dsg_event_kind.DSG_EVENT_INTERRUPTED,
    }
}
