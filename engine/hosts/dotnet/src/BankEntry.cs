#nullable enable

namespace Dalsegno
{
    /// <summary>One thing in a bank. What does not apply to its kind is empty, 0 or false.</summary>
    public sealed class BankEntry
    {
        readonly dsg_entry raw;

        internal BankEntry(dsg_entry raw)
        {
            this.raw = raw;
            (Name, Bank, Owner, Doc) = (Dsg.Text(raw.name), Dsg.Text(raw.bank), Dsg.Text(raw.owner), Dsg.Text(raw.doc));
        }

        /// <summary>What it is.</summary>
        public EntryKind Kind => (EntryKind)raw.kind;

        /// <summary>As the composer wrote it.</summary>
        public string Name { get; }

        /// <summary>The bank that holds it. It is empty for what was loaded from outside a bank.</summary>
        public string Bank { get; }

        /// <summary>A value's register, a label's or part's sequence, or a bus's parent.</summary>
        public string Owner { get; }

        /// <summary>What the composer says of a register.</summary>
        public string Doc { get; }

        /// <summary>The length of a sequence as written, or of a sound's longest sample.</summary>
        public double Seconds => raw.seconds;

        /// <summary>A register's default, or a named value's number.</summary>
        public int Value => raw.value;

        /// <summary>Whether each sound, emitter and player has its own of this register.</summary>
        public bool IsLocal => raw.is_local != 0;

        /// <summary>Whether scripts write this register, and the game reads it.</summary>
        public bool IsOut => raw.is_out != 0;

        /// <summary>Whether this sound or sequence repeats until it is stopped.</summary>
        public bool IsLooping => raw.is_looping != 0;
    }

    /// <summary>The kinds of <see cref="BankEntry"/>. Later versions may add more.</summary>
    public enum EntryKind
    {
        /// <summary>A bank, which comes before all that it holds.</summary>
        Bank = (int)Dsg.DSG_ENTRY_BANK,
        /// <summary>A register. Its named values follow it.</summary>
        Register = (int)Dsg.DSG_ENTRY_REGISTER,
        /// <summary>A named value of a register.</summary>
        Value = (int)Dsg.DSG_ENTRY_VALUE,
        /// <summary>A sound.</summary>
        Sound = (int)Dsg.DSG_ENTRY_SOUND,
        /// <summary>A sequence. Its labels and parts follow it.</summary>
        Sequence = (int)Dsg.DSG_ENTRY_SEQUENCE,
        /// <summary>A marker or label in a sequence.</summary>
        Label = (int)Dsg.DSG_ENTRY_LABEL,
        /// <summary>A track or stem of a sequence.</summary>
        Part = (int)Dsg.DSG_ENTRY_PART,
        /// <summary>A declared player.</summary>
        Player = (int)Dsg.DSG_ENTRY_PLAYER,
        /// <summary>A bus.</summary>
        Bus = (int)Dsg.DSG_ENTRY_BUS,
        /// <summary>A snapshot.</summary>
        Snapshot = (int)Dsg.DSG_ENTRY_SNAPSHOT,
    }
}
