/** Events, and the listeners that get them when they are heard. */

import { DalsegnoError } from "./error.js";
import type { Sound } from "./sound.js";

const KINDS = [
  "beat",
  "bar",
  "marker",
  "emit",
  "register",
  "sequenceStart",
  "sequenceEnd",
  "jump",
  "soundStart",
  "soundEnd",
  "soundStolen",
  "soundBlocked",
  "noteOn",
  "noteOff",
  "subtitle",
  "interrupted",
  "starved",
  "error",
] as const;

export type EventKind = (typeof KINDS)[number];

export type LogLevel = "info" | "warning" | "error";

/** Something that happened. Fields that do not apply to its kind are 0 or empty. */
export interface EngineEvent {
  readonly kind: EventKind;
  /** When, by the engine's clock. */
  readonly frame: number;
  /** The marker, sequence, sound, register or other thing that it is about. For a refused call, that call. */
  readonly name: string;
  /** The sound that it is about, if the game played that. */
  readonly sound: Sound | undefined;
  /** A register's new value. */
  readonly value: number;
  readonly bar: number;
  readonly beat: number;
  /** A note's key, as it sounds. */
  readonly key: number;
  readonly velocity: number;
  /** A note's MIDI channel, from 1. */
  readonly channel: number;
  /** The frames that a note or a beat will last if the tempo holds. */
  readonly length: number;
  readonly player: string;
  readonly sequence: string;
  /** The statement that caused it, and where that was written. */
  readonly source: string;
  /** Why it happened or, for an error, what went wrong. */
  readonly reason: string;
  readonly emitter: string;
  /** The path, in its project, of the sample that this sound picked. */
  readonly sample: string;
  /** A line's text. */
  readonly text: string;
  readonly speaker: string;
  /** How long a line has to go, if it is left alone. */
  readonly seconds: number;
}

export interface ListenOptions {
  /** Tells of each event as soon as it has been rendered, which is before it is heard. */
  early?: boolean;
}

interface Listener {
  kind: EventKind | "any";
  early: boolean;
  tell: (event: EngineEvent) => void;
}

/** A listener that throws is reported as any other uncaught error, and does not keep the rest from being told. */
export function shielded(action: () => void): void {
  try {
    action();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}

export class Events {
  readonly #listeners = new Set<Listener>();
  /** Rendered and not yet told to the early listeners, and then not yet heard. */
  readonly #fresh: EngineEvent[] = [];
  readonly #unheard: EngineEvent[] = [];

  on(kind: EventKind | "any", tell: (event: EngineEvent) => void, early: boolean): () => void {
    if (kind !== "any" && !KINDS.includes(kind)) {
      throw new DalsegnoError("argument", `there is no event \`${kind}\`; there are ${KINDS.join(", ")}`);
    }
    const listener = { kind, early, tell };
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  add(event: EngineEvent): void {
    this.#fresh.push(event);
  }

  /** Tells of an error that has no place in the music, and so does not wait. */
  raise(frame: number, name: string, reason: string): void {
    const numbers = { value: 0, bar: 0, beat: 0, key: 0, velocity: 0, channel: 0, length: 0, seconds: 0 };
    const texts = { player: "", sequence: "", source: "", emitter: "", sample: "", text: "", speaker: "" };
    for (const early of [true, false]) {
      this.#tell({ kind: "error", frame, name, reason, sound: undefined, ...numbers, ...texts }, early);
    }
  }

  /** Tells of all that has been heard by this frame. Gives the frame of the next that has not. */
  advance(heard: number): number | undefined {
    for (let event; (event = this.#fresh.shift());) {
      this.#unheard.push(event);
      this.#tell(event, true);
    }
    while (this.#unheard[0] && this.#unheard[0].frame <= heard) this.#tell(this.#unheard.shift()!, false);
    return this.#unheard[0]?.frame;
  }

  clear(): void {
    this.#listeners.clear();
    this.#fresh.length = this.#unheard.length = 0;
  }

  #tell(event: EngineEvent, early: boolean): void {
    const listeners = [...this.#listeners].filter(({ kind }) => kind === event.kind || kind === "any");
    if (event.kind === "error" && early && listeners.every(({ kind }) => kind !== "error")) {
      console.error(["Dalsegno", event.source, event.reason].filter(Boolean).join(": "));
    }
    for (const listener of listeners) {
      if (listener.early === early && this.#listeners.has(listener)) shielded(() => listener.tell(event));
    }
  }
}
