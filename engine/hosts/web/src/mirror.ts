/** The page's copy of the engine's state, kept up by the module's notes, so that reading never waits. */

import { Channel } from "./channel.js";
import type { Transport } from "./channel.js";
import { DalsegnoError } from "./error.js";
import { Events, shielded } from "./events.js";
import type { EngineEvent, LogLevel } from "./events.js";
import type { FeedWriter } from "./feed.js";
import { History } from "./history.js";
import { Names, fold } from "./names.js";
import type { Note, RawEvent, State } from "./notes.js";
import { Sounds } from "./sound.js";
import type { SoundControls } from "./sound.js";
import type { TapReader } from "./tap.js";
import { read } from "./wire.js";

export class Mirror {
  readonly channel: Channel;
  readonly history: History;
  readonly events = new Events();
  /** The engine, which a sound's own methods call. */
  controls!: SoundControls;
  readonly sounds = new Sounds(() => this.controls);
  names = new Names([]);
  state: State = {
    seen: 0,
    latency: 0,
    stats: { voices: 0, virtualVoices: 0, sounds: 0, players: 0, lostEvents: 0 },
    moment: { heard: 0, rendered: 0, songs: [] },
    registers: [],
    meters: [],
    sounds: [],
  };
  /** The frame of the audio context on which the engine's output began. */
  origin: number | undefined;
  log: ((level: LogLevel, message: string) => void) | undefined;
  /** These go by the serials of the calls that made them. */
  readonly feeds = new Map<number, FeedWriter>();
  readonly taps = new Map<number, TapReader>();
  readonly freshForecasts = new Set<number>();
  readonly #registers = new Map<string, number>();
  readonly #written = new Map<string, { serial: number; value: number }>();

  constructor(transport: Transport, rate: number) {
    this.channel = new Channel(transport);
    this.history = new History(rate);
  }

  /** The page has written a register, which it reads back at once. */
  wrote(register: string, serial: number, value: number): void {
    this.#written.set(fold(register), { serial, value: Math.round(value) });
  }

  register(name: string): number | undefined {
    const written = this.#written.get(fold(name));
    return written && written.serial > this.state.seen ? written.value : this.#registers.get(fold(name));
  }

  event(raw: RawEvent): EngineEvent {
    return { ...raw, sound: raw.sound ? this.sounds.handleOf(raw.sound) : undefined };
  }

  /** Takes in a message. Gives the refusals that nobody was waiting for, each with the name of its call. */
  receive(message: Uint8Array): [call: string, error: DalsegnoError][] {
    const refusals: [string, DalsegnoError][] = [];
    for (const note of read(message) as Note[]) {
      if (note[0] !== "refusal") {
        this.#take(note);
        continue;
      }
      const [, serial, call, kind, text] = note;
      if (!this.channel.refuse(serial, kind, text)) refusals.push([call, new DalsegnoError(kind, `${call}: ${text}`)]);
    }
    return refusals;
  }

  #take(note: Exclude<Note, { 0: "refusal" }>): void {
    switch (note[0]) {
      case "reply":
        return this.channel.answer(note[1], note[2]);
      case "played":
        return this.sounds.played(note[1], note[2]);
      case "entries":
        this.names = new Names(note[1]);
        return this.#registers.clear();
      case "origin":
        return void (this.origin = note[1]);
      case "state":
        return this.#update(note[1]);
      case "event":
        return this.events.add(this.event(note[1]));
      case "log":
        return shielded(() => this.log?.(note[1], note[2]));
      case "stale":
        return void this.freshForecasts.delete(note[1]);
      case "feed":
        return this.feeds.get(note[1])?.update(note[2], note[3], note[4]);
      case "tap":
        return this.taps.get(note[1])?.add(new Float32Array(note[2].buffer));
    }
  }

  #update(state: State): void {
    this.state = state;
    this.history.add(state.moment);
    this.sounds.update(state.seen, state.sounds);
    for (const [name, value] of state.registers) this.#registers.set(fold(name), value);
  }

  close(error = new DalsegnoError("closed", "the engine is closed")): void {
    this.channel.close(error);
    this.sounds.update(Infinity, []);
    this.events.clear();
  }
}
