/** One playing sound, and the page's table of them. */

import { DalsegnoError } from "./error.js";
import type { RegisterValue, SoundSetting, Time } from "./types.js";

const STATES = ["waiting", "playing", "paused", "stopping"] as const;

/** `waiting` is for its grid, its frame or its batch. `ended` is also that of a sound which never started. */
export type SoundState = (typeof STATES)[number] | "ended";

/** One playing sound. It can be used at once, and calls do nothing once it has ended. */
export interface Sound {
  /** The number by which a save knows it, for `engine.sound`. It is there once the engine has answered the play. */
  readonly id: number | undefined;
  readonly state: SoundState;
  /** Seconds into its sample. */
  readonly position: number;
  /** The seconds in its sample. Until that has been picked, the longest that it may be. */
  readonly length: number;
  /** Writes one of its local registers. */
  set(register: string, value: RegisterValue): void;
  control(setting: SoundSetting, value: number, over?: Time): void;
  seek(to: Time): void;
  pause(): void;
  resume(): void;
  stop(fade?: Time): void;
}

export interface SoundInfo {
  state: SoundState;
  position: number;
  length: number;
}

/** The calls that a sound's methods stand for. */
export interface SoundControls {
  setLocal(target: Sound, register: string, value: RegisterValue): void;
  control(target: Sound, setting: SoundSetting, value: number, over?: Time): void;
  seek(target: Sound, to: Time): void;
  pause(target: Sound): void;
  resume(target: Sound): void;
  stop(target: Sound, fade?: Time): void;
}

const ENDED: SoundInfo = { state: "ended", position: 0, length: 0 };

export class Handle implements Sound {
  readonly table: Sounds;
  /** The engine's number for it or, until that is known, a ticket of the page's, which is negative. */
  reference: number;
  /** What the page's own calls will make of it, which holds until the engine has seen the last of them. */
  #expected = { info: ENDED, serial: 0 };

  constructor(table: Sounds, reference: number) {
    this.table = table;
    this.reference = reference;
  }

  get #info(): SoundInfo {
    const { info, serial } = this.#expected;
    return serial > this.table.seen ? info : this.table.infoOf(this.reference);
  }

  expect(serial: number, change: Partial<SoundInfo>): void {
    this.#expected = { info: { ...this.#info, ...change }, serial };
  }

  get id(): number | undefined {
    return this.reference > 0 ? this.reference : undefined;
  }

  get state(): SoundState {
    return this.#info.state;
  }

  get position(): number {
    return this.#info.position;
  }

  get length(): number {
    return this.#info.length;
  }

  set(register: string, value: RegisterValue): void {
    this.table.controls().setLocal(this, register, value);
  }

  control(setting: SoundSetting, value: number, over?: Time): void {
    this.table.controls().control(this, setting, value, over);
  }

  seek(to: Time): void {
    this.table.controls().seek(this, to);
  }

  pause(): void {
    this.table.controls().pause(this);
  }

  resume(): void {
    this.table.controls().resume(this);
  }

  stop(fade?: Time): void {
    this.table.controls().stop(this, fade);
  }
}

/** It keeps a handle only while the game does, which is as long as the game could tell it from a new one. */
export class Sounds {
  readonly controls: () => SoundControls;
  /** The serial of the last call that the engine's report allows for. */
  seen = 0;
  #tickets = 0;
  #report: readonly number[] = [];
  #places: Map<number, number> | undefined;
  readonly #held = new Map<number, WeakRef<Handle>>();
  readonly #forgotten = new FinalizationRegistry<number>((reference) => {
    if (!this.#held.get(reference)?.deref()) this.#held.delete(reference);
  });

  constructor(controls: () => SoundControls) {
    this.controls = controls;
  }

  /** A handle for a sound that is about to be played. */
  issue(): Handle {
    return this.handleOf(-++this.#tickets);
  }

  handleOf(reference: number): Handle {
    return this.#held.get(reference)?.deref() ?? this.#hold(new Handle(this, reference));
  }

  /** The engine has given this ticket's sound its number. */
  played(ticket: number, id: number): void {
    const handle = this.#held.get(-ticket)?.deref();
    this.#held.delete(-ticket);
    if (!handle) return;
    handle.reference = id;
    this.#hold(handle);
  }

  /** The numbers of the sounds that the game still holds. */
  get ids(): number[] {
    return [...this.#held.keys()].filter((reference) => reference > 0);
  }

  own(sound: Sound): Handle {
    if (sound instanceof Handle && sound.table === this) return sound;
    throw new DalsegnoError("argument", "expected a name, or a sound of this engine's");
  }

  update(seen: number, report: readonly number[]): void {
    [this.seen, this.#report, this.#places] = [seen, report, undefined];
  }

  infoOf(id: number): SoundInfo {
    const report = this.#report;
    this.#places ??= new Map(Array.from({ length: report.length / 4 }, (_, row) => [report[4 * row]!, 4 * row]));
    const at = this.#places.get(id);
    return at === undefined
      ? ENDED
      : { state: STATES[report[at + 1]!]!, position: report[at + 2]!, length: report[at + 3]! };
  }

  #hold(handle: Handle): Handle {
    this.#held.set(handle.reference, new WeakRef(handle));
    this.#forgotten.register(handle, handle.reference);
    return handle;
  }
}
