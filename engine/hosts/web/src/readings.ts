/** What an engine tells of its banks and of itself. */

export type EntryKind =
  "bank" | "register" | "value" | "sound" | "sequence" | "label" | "part" | "player" | "bus" | "snapshot";

/** One thing in a bank. Fields that do not apply to its kind are empty, 0 or false. */
export interface Entry {
  readonly kind: EntryKind;
  /** As the composer wrote it. */
  readonly name: string;
  /** The bank that holds it. It is empty for what was loaded from outside a bank. */
  readonly bank: string;
  /** A value's register, a label's or part's sequence, or a bus's parent. */
  readonly owner: string;
  /** What the composer says of a register. */
  readonly doc: string;
  /** A register's default, or a named value's number. */
  readonly value: number;
  /** The length of a sequence as written, or of a sound's longest sample. */
  readonly seconds: number;
  /** Each sound, emitter and player has its own of this register. */
  readonly local: boolean;
  /** Scripts write this register, and the game reads it. */
  readonly out: boolean;
  /** This sound or sequence repeats until it is stopped. */
  readonly looping: boolean;
}

export interface Beat {
  /** From 1; a pickup lies in bar 0. */
  readonly bar: number;
  /** From 1, within the bar. */
  readonly beat: number;
  /** How much of it has passed, from 0 to 1. */
  readonly phase: number;
  /** The frame on which the next beat falls, if the tempo holds. */
  readonly next: number;
}

/** What is being heard now. Frames count from the engine's first. */
export interface Clock {
  /** Frames a second. */
  readonly rate: number;
  /** The frame that is leaving the speakers. */
  readonly heard: number;
  /** The first frame that has not been rendered. */
  readonly rendered: number;
  /** Where `main`, or else the oldest player, is heard to be. */
  readonly beat: Beat | undefined;
}

/** Where a player is heard to be. */
export interface Song {
  readonly sequence: string;
  /** From the start of the sequence, at its written tempo. A loop or a jump takes it back. */
  readonly seconds: number;
  /** The sequence's length, in the same seconds. */
  readonly length: number;
  /** The same place in beats, from 0 at bar 1. */
  readonly beats: number;
  /** The beats that the player has played, counted on through loops, jumps and switches. */
  readonly count: number;
  readonly bar: number;
  readonly beat: number;
  /** Beats a minute. */
  readonly tempo: number;
  readonly paused: boolean;
}

/** A bus's recent level, left and right, where 1 is full scale. */
export interface Meter {
  readonly peak: readonly [number, number];
  readonly rms: readonly [number, number];
  /** The dB that its compressors take off, and on the master the limiter too. */
  readonly reduction: number;
}

/** The output's loudness by EBU R 128, in LUFS, and its true peak in dBTP. Each is -Infinity in silence. */
export interface Loudness {
  readonly momentary: number;
  readonly shortTerm: number;
  readonly integrated: number;
  readonly truePeak: number;
}

export interface Stats {
  /** Voices that are being mixed. */
  readonly voices: number;
  /** Voices that keep their place but are not heard. */
  readonly virtualVoices: number;
  readonly sounds: number;
  readonly players: number;
  /** Events that were dropped because too many came at once. */
  readonly lostEvents: number;
}
