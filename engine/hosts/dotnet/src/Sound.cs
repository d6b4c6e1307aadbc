#nullable enable
using System;

namespace Dalsegno
{
    /// <summary>One playing sound, or by default none. Once it has ended, calls that name it do nothing.</summary>
    public readonly struct Sound : IEquatable<Sound>
    {
        /// <summary>Takes back a number from <see cref="Bits"/>.</summary>
        public Sound(ulong bits) => Bits = bits;

        /// <summary>The handle as a number, which a game can keep with a save.</summary>
        public ulong Bits { get; }

        /// <summary>Whether they are one sound.</summary>
        public static bool operator ==(Sound left, Sound right) => left.Equals(right);

        /// <summary>Whether they are not.</summary>
        public static bool operator !=(Sound left, Sound right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(Sound other) => Bits == other.Bits;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Sound other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Bits.GetHashCode();
    }

    /// <summary>What a sound is doing. Times are those of its sample, whatever its pitch.</summary>
    public readonly struct SoundInfo
    {
        readonly dsg_sound_info raw;

        internal SoundInfo(dsg_sound_info raw) => this.raw = raw;

        /// <summary>Whether it plays.</summary>
        public SoundState State => (SoundState)raw.state;

        /// <summary>Seconds into its sample, as far as has been rendered.</summary>
        public double Position => raw.position;

        /// <summary>The seconds in its sample. Until that has been picked, the longest that it may be.</summary>
        public double Length => raw.length;
    }

    /// <summary>The states of a sound.</summary>
    public enum SoundState
    {
        /// <summary>It has ended, or never started.</summary>
        Ended = (int)Dsg.DSG_STATE_ENDED,
        /// <summary>It plays, whether or not it is heard.</summary>
        Playing = (int)Dsg.DSG_STATE_PLAYING,
        /// <summary>It waits for its grid or its frame.</summary>
        Waiting = (int)Dsg.DSG_STATE_WAITING,
        /// <summary>It stands still, by its own pause or one above it.</summary>
        Paused = (int)Dsg.DSG_STATE_PAUSED,
        /// <summary>It has been stopped, and is fading or running its handlers.</summary>
        Stopping = (int)Dsg.DSG_STATE_STOPPING,
    }
}
