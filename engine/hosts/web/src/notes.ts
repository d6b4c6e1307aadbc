/** What the module tells the page, as `wasm/src/notes.rs` and its users write it. */

import type { ErrorKind } from "./error.js";
import type { EngineEvent, LogLevel } from "./events.js";
import type { Beat, Entry, Loudness, Song, Stats } from "./readings.js";

/** An event with the number of its sound, or 0. */
export type RawEvent = Omit<EngineEvent, "sound"> & { sound: number };

/** Where the music stood on the frame `heard`. */
export interface Moment {
  heard: number;
  rendered: number;
  beat?: Beat;
  songs: [player: string, song: Song][];
}

export interface State {
  /** The serial of the last call that it allows for. */
  seen: number;
  /** The frames by which the limiter delays the output. */
  latency: number;
  stats: Stats;
  loudness?: Loudness;
  moment: Moment;
  /** Only those that have changed. */
  registers: [name: string, value: number][];
  meters: [bus: string, peakLeft: number, peakRight: number, rmsLeft: number, rmsRight: number, reduction: number][];
  /** Four numbers for each: its handle, state, position and length. */
  sounds: number[];
}

export type Note =
  | [kind: "reply", serial: number, value?: unknown]
  | [kind: "refusal", serial: number, call: string, error: ErrorKind, message: string]
  | [kind: "played", ticket: number, handle: number]
  | [kind: "entries", entries: Entry[]]
  | [kind: "origin", contextFrame: number]
  | [kind: "state", state: State]
  | [kind: "event", event: RawEvent]
  | [kind: "log", level: LogLevel, message: string]
  | [kind: "stale", serial: number]
  | [kind: "feed", serial: number, received: number, fill: number, underruns: number]
  | [kind: "tap", serial: number, samples: Uint8Array];
