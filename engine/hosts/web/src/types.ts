/** The values that calls take and give. */

/** A length of time. A number is seconds; beats and bars are those of the music that is playing. */
export type Time = number | { beats: number } | { bars: number };

/** A moment in the music to wait for. Beats and bars count from bar 1. */
export type Grid =
  "now" | "beat" | "bar" | "marker" | "end" | { beats: number } | { bars: number } | { marker: string };

/** A place, a velocity or a direction, in the game's axes and unit. */
export type Vector = ArrayLike<number> | { readonly x: number; readonly y: number; readonly z: number };

/** A number from 0 to 127, which may have a fraction, or one of the register's named values. */
export type RegisterValue = number | string;

export type Speakers = "mono" | "stereo" | "headphones" | "quad" | "5.1" | "7.1";

/** Where a file comes from. A string is a URL or, in Node.js, a path. */
export type Source = string | URL | Response | Blob | ArrayBuffer | ArrayBufferView;

/** What is fixed when an engine is made. The defaults are in brackets. */
export interface Config {
  /** Frames a second (the audio context's, or 48000 offline). */
  rate?: number;
  /** Decides every random choice (0). */
  seed?: number;
  /** What the player listens on (stereo). */
  speakers?: Speakers;
  /** The channels that come out, which do not change with `setSpeakers` (those of `speakers`). */
  output?: Speakers;
  /** The resampler (sinc, or spu for a `ps1` bank). */
  quality?: "sinc" | "cubic" | "linear" | "spu";
  /** Leaves out reverb and chorus. */
  dry?: boolean;
  /** Which way the game's coordinates run (right: +x right, +y up and -z ahead, as in three.js). */
  axes?: "right" | "left" | "rightZUp" | "leftZUp";
  /** The metres in one unit of the game's positions (1). */
  unit?: number;
  /** Voices that are audible at once (256). */
  voices?: number;
  /** Sounds that play at once, heard or not (512). */
  sounds?: number;
  /** Players that are open at once (32). */
  players?: number;
  /** Emitters that exist at once (512). */
  emitters?: number;
  /** Global registers in all the banks that are ever loaded (1024). */
  registers?: number;
  /** Buses in all the banks that are ever loaded (64). */
  buses?: number;
  /** Banks that are loaded at once (16). */
  banks?: number;
  /** Streamed samples that play at once (24). */
  streams?: number;
  /** Calls that may wait for the renderer, and a quarter as many that may wait for their frame (2048). */
  queue?: number;
  /** Events between one report of the renderer and the next (1024). */
  events?: number;
  /** Where `dalsegno.wasm` is (beside the package's code). */
  wasm?: Source;
}

/** How to play a sound. All of it holds from the first sample, on top of what the bank says. */
export interface PlayOptions {
  /** The emitter that it comes from, which comes into being when it is first named. */
  emitter?: string;
  /** In dB. */
  gain?: number;
  /** In semitones. */
  pitch?: number;
  /** From -1, the left, to 1. */
  pan?: number;
  /** A cutoff in Hz. */
  lowpass?: number;
  /** How far into its sample it starts. */
  from?: Time;
  /** The length of a fade in. */
  fade?: Time;
  loop?: boolean;
  /** What it waits for in `main`, or else in the oldest player. */
  next?: Grid;
  /** The first values of local registers. */
  with?: Readonly<Record<string, RegisterValue>>;
}

/** How to change sequence. What is left out comes from the bank's transitions. */
export interface SwitchOptions {
  /** The player, if it is not `main`. */
  player?: string;
  on?: Grid;
  /** A sequence to play in between. */
  via?: string;
  /** The length of a cross-fade. */
  fade?: Time;
  fadeOut?: Time;
  fadeIn?: Time;
  /** Where to enter: at the start, on the beat that the old sequence has reached, where it was last left, or at a label. */
  at?: "start" | "same" | "last" | { label: string };
}

export interface ListenerOptions {
  /** Which of the listeners 0 to 3 it is (0). */
  number?: number;
  /** Without it, Doppler follows successive positions. */
  velocity?: Vector;
  /** A point to measure distance, cones and Doppler from, such as the character that a camera follows. */
  focus?: Vector;
}

/** Gain is in dB, pitch in semitones, pan from -1 to 1 and lowpass in Hz. */
export type SoundSetting = "gain" | "pitch" | "pan" | "lowpass";

/** Gain in dB, lowpass in Hz, a send from 0 to 1, or a setting such as `presence.hz` or `sends.cave`. */
export type BusSetting = "gain" | "lowpass" | "reverb" | "chorus" | `${string}.${string}`;

/** Interleaved samples. Floats run from -1 to 1, and 8-bit silence is 128. */
export type Samples = Float32Array | Int16Array | Uint8Array;

export interface Pcm {
  samples: Samples;
  rate: number;
  /** 1, the default, or 2. */
  channels?: number;
}

/** How a sound from outside a bank is to play. */
export interface ImportOptions {
  /** Where it plays (`sfx`). */
  bus?: string;
  /** A sound whose bus, limits, gain and other settings it takes. */
  like?: string;
  loop?: boolean;
}

export interface SoundOptions extends ImportOptions {
  /** The first frame that repeats, and the frame after the last. */
  loopPoints?: readonly [number, number];
}

export interface FeedOptions extends ImportOptions {
  rate: number;
  /** 1, the default, or 2. */
  channels?: number;
  /** The frames that may wait to be played (half a second's). */
  capacity?: number;
}
