import type { Call } from "./channel.js";
import { DalsegnoError } from "./error.js";
import type { Mirror } from "./mirror.js";
import type { Sound, SoundInfo, SoundState } from "./sound.js";
import type * as types from "./types.js";

/** One playing sound, or every player, sequence, sound, emitter or bus of a name. */
export type Target = Sound | string;

/** Has the page's copy of the state show a call that has been sent. It may be waiting for a frame or a beat. */
export type Sent = (serial: number, isScheduled: boolean) => void;

/** Where calls go: to the engine, or into a batch. */
export type Post = (call: Call, sent?: Sent) => void;

function vector(given: types.Vector | undefined): unknown[] | undefined {
  if (given === undefined) return undefined;
  if (typeof given !== "object" || ("length" in given && typeof given.length === "number" && given.length !== 3)) {
    throw new DalsegnoError("argument", "expected [x, y, z] or { x, y, z }");
  }
  return "x" in given ? [given.x, given.y, given.z] : Array.from(given);
}

/**
 * The calls that play and change things. An engine makes them at once, and a batch collects them.
 *
 * A name that is not loaded throws. What only the renderer can refuse, such as a number out of range, comes back as an
 * `error` event.
 */
export abstract class Controls {
  readonly #mirror: Mirror;
  readonly #post: Post;

  /** @internal */
  constructor(mirror: Mirror, post: Post) {
    this.#mirror = mirror;
    this.#post = post;
  }

  /** Writes a global register. The value saturates to 0..127. */
  set(register: string, value: types.RegisterValue): void {
    const number = this.#mirror.names.valueFor(register, false, value);
    this.#post(["set", register, number], (serial, isScheduled) => {
      if (!isScheduled) this.#mirror.wrote(register, serial, number);
    });
  }

  /** Writes a local register of a sound, an emitter or a player. A sound that has an emitter shares the emitter's. */
  setLocal(target: Target, register: string, value: types.RegisterValue): void {
    this.#post(["setLocal", this.#target(target), register, this.#mirror.names.valueFor(register, true, value)]);
  }

  /** Opens a player, declared or named after its sequence, at once or on a grid of `main`. */
  start(player: string, on?: types.Grid): void {
    this.#post(["start", this.#mirror.names.find("player", player).name, on]);
  }

  /** Changes what a player plays. */
  switch(sequence: string, options: types.SwitchOptions = {}): void {
    const { names } = this.#mirror;
    if (options.player !== undefined) names.check("player", options.player);
    if (options.via !== undefined) names.check("sequence", options.via);
    this.#post(["switch", names.check("sequence", sequence), options]);
  }

  /** Makes a player play a sequence, and then go on where it was. */
  call(player: string, sequence: string): void {
    const { names } = this.#mirror;
    this.#post(["call", names.check("player", player), names.check("sequence", sequence)]);
  }

  /** Makes a player jump to a label of the sequence that it is playing. */
  goto(player: string, label: string): void {
    this.#post(["goto", this.#mirror.names.check("player", player), label]);
  }

  /** Moves a player within its sequence, where beats and bars count from 0 at bar 1, or a sound within its sample. */
  seek(target: Target, to: types.Time): void {
    if (typeof target === "string") this.#mirror.names.check("player", target);
    const position = typeof to === "number" ? to : undefined;
    const sent = this.#expect(target, (state) => (position === undefined || state === "ended" ? {} : { position }));
    this.#post(["seek", this.#target(target), to], sent);
  }

  /** Silences the tracks or stems of one name in a sequence whatever its scripts say, or lets them sound again. */
  silence(sequence: string, part: string, silent = true): void {
    const { names } = this.#mirror;
    this.#post(["silence", names.check("sequence", sequence), names.check("part", part), silent]);
  }

  /** Plays a sound. If its own limits refuse it, a `soundBlocked` event follows. */
  play(sound: string, options: types.PlayOptions = {}): Sound {
    const { names, sounds } = this.#mirror;
    if (typeof options !== "object") throw new DalsegnoError("argument", "expected options, such as { emitter }");
    const length = names.find("sound", sound).seconds;
    const locals = Object.entries(options.with ?? {}).map(([name, value]) => [name, names.valueFor(name, true, value)]);
    const [handle, position] = [sounds.issue(), typeof options.from === "number" ? options.from : 0];
    const isOnGrid = (options.next ?? "now") !== "now";
    handle.expect(Infinity, { state: "waiting", position, length });
    this.#post(
      ["play", -handle.reference, sound, { ...options, with: Object.fromEntries(locals) as unknown }],
      (serial, isScheduled) => handle.expect(serial, { state: isScheduled || isOnGrid ? "waiting" : "playing" }),
    );
    return handle;
  }

  /** Plays a note on an instrument. With no length it is held until that key is played again with a velocity of 0. */
  playNote(instrument: string, key: number, velocity: number, length?: types.Time): void {
    this.#post(["playNote", instrument, key, velocity, length]);
  }

  /** Moves one setting of a sound, or of those that are playing under a name or on an emitter. */
  control(target: Target, setting: types.SoundSetting, value: number, over?: types.Time): void {
    this.#post(["control", this.#target(target), setting, value, over]);
  }

  /** Stops something, after its `on stop` handlers. A sound that is waiting never starts. */
  stop(target: Target, fade?: types.Time): void {
    const after = (state: SoundState) => (state === "waiting" || state === "ended" ? "ended" : "stopping");
    this.#post(
      ["stop", this.#target(target), fade],
      this.#expect(target, (state) => ({ state: after(state) })),
    );
  }

  /** Holds something where it is. */
  pause(target: Target): void {
    const sent = this.#expect(target, (state) => (state === "playing" ? { state: "paused" } : {}));
    this.#post(["pause", this.#target(target)], sent);
  }

  /** Lets something that was paused go on. */
  resume(target: Target): void {
    const sent = this.#expect(target, (state) => (state === "paused" ? { state: "playing" } : {}));
    this.#post(["resume", this.#target(target)], sent);
  }

  /** Chooses the language in which lines are spoken and that of their subtitles. Load the voice's bank first. */
  setLanguage(voice: string, text = voice): void {
    this.#post(["setLanguage", voice, text]);
  }

  /** Moves one setting of a bus. Its gain is the one for a volume slider, where -Infinity is silence. */
  setBus(bus: string, setting: types.BusSetting, value: number, over?: types.Time): void {
    this.#post(["setBus", this.#mirror.names.check("bus", bus), setting, value, over]);
  }

  /** Lays a snapshot of the mix on top of the others. */
  snapshot(name: string, over?: types.Time): void {
    this.#post(["snapshot", this.#mirror.names.check("snapshot", name), over]);
  }

  /** Lifts a snapshot, which restores what lies under it. */
  release(name: string, over?: types.Time): void {
    this.#post(["release", this.#mirror.names.check("snapshot", name), over]);
  }

  /** Places an emitter. With no velocity, Doppler follows successive positions. */
  moveEmitter(emitter: string, position: types.Vector, velocity?: types.Vector): void {
    this.#post(["moveEmitter", emitter, vector(position), vector(velocity)]);
  }

  /** Points an emitter, for the cones of its sounds. */
  aimEmitter(emitter: string, forward: types.Vector): void {
    this.#post(["aimEmitter", emitter, vector(forward)]);
  }

  /** Forgets an emitter. Its one-shots play out where it was, and its loops stop. */
  removeEmitter(emitter: string): void {
    this.#post(["removeEmitter", emitter]);
  }

  /** Says how much lies between an emitter and the listener, from 0 to 1. */
  occlude(emitter: string, amount: number): void {
    this.#post(["occlude", emitter, amount]);
  }

  /** Has an emitter's sounds feed a bus too, such as its room. The level is in dB, and -Infinity takes the send away. */
  send(emitter: string, bus: string, level: number): void {
    this.#post(["send", emitter, this.#mirror.names.check("bus", bus), level]);
  }

  /** Places a listener, who faces `forward` with `up` overhead. Each sound is heard by the nearest. */
  moveListener(position: types.Vector, forward: types.Vector, up: types.Vector, options?: types.ListenerOptions): void {
    const { number = 0, velocity, focus } = options ?? {};
    this.#post(["moveListener", number, ...[position, velocity, forward, up, focus].map(vector)]);
  }

  /** Takes away one of the listeners 1 to 3. */
  removeListener(number: number): void {
    this.#post(["removeListener", number]);
  }

  #target(target: Target): string | number {
    return typeof target === "string" ? target : this.#mirror.sounds.own(target).reference;
  }

  #expect(target: Target, change: (state: SoundState) => Partial<SoundInfo>): Sent {
    return (serial, isScheduled) => {
      if (typeof target === "string" || isScheduled) return;
      this.#mirror.sounds.own(target).expect(serial, change(target.state));
    };
  }
}
