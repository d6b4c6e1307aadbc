import { Batch } from "./batch.js";
import { Controls } from "./controls.js";
import type { Target } from "./controls.js";
import { DalsegnoError } from "./error.js";
import type { EngineEvent, EventKind, ListenOptions, LogLevel } from "./events.js";
import { FeedWriter } from "./feed.js";
import type { Feed } from "./feed.js";
import type { Mirror } from "./mirror.js";
import { fold, unknown } from "./names.js";
import type { RawEvent } from "./notes.js";
import type { Clock, Entry, Loudness, Meter, Song, Stats } from "./readings.js";
import { toFloats } from "./samples.js";
import type { Sound } from "./sound.js";
import { withBytes } from "./sources.js";
import { TapReader } from "./tap.js";
import type { Tap } from "./tap.js";
import type { FeedOptions, Pcm, SoundOptions, Source, Speakers } from "./types.js";

/** What the music will do, if the game changes nothing. */
export interface Forecast {
  /** The first frame that it covers, and the frame after its last. */
  readonly start: number;
  readonly end: number;
  /** Notes, beats, bars, markers, jumps, starts, ends, `emit`s and writes, in order of frame. */
  readonly events: readonly EngineEvent[];
  /** The game has made a call that may change the music, or all of it has been rendered. */
  readonly stale: boolean;
}

const CHANNELS = { mono: 1, stereo: 2, headphones: 2, quad: 4, "5.1": 6, "7.1": 8 };

export function channelsOf(speakers: Speakers): number {
  if (Object.hasOwn(CHANNELS, speakers)) return CHANNELS[speakers];
  const message = `expected mono, stereo, headphones, quad, 5.1 or 7.1, but got \`${speakers}\``;
  throw new DalsegnoError("argument", message);
}

/** What `Engine` and `OfflineEngine` have in common. */
export abstract class BaseEngine extends Controls {
  /** Frames a second. */
  readonly rate: number;
  readonly #mirror: Mirror;
  #speakers: Speakers;

  /** @internal */
  constructor(mirror: Mirror, rate: number, speakers: Speakers) {
    super(mirror, (call, sent) => {
      const serial = mirror.channel.send(call);
      sent?.(serial, false);
    });
    this.rate = rate;
    this.#mirror = mirror;
    this.#speakers = speakers;
    mirror.controls = this;
  }

  /** What is being heard now, with all latency allowed for. */
  abstract clock(): Clock;

  /** Adds a delay of the game's own, from -2 to 2 seconds, to what the clock, songs and events allow for. */
  abstract setExtraLatency(seconds: number): void;

  /** Silences the engine and lets its memory go. */
  abstract close(): void;

  /** Collects calls that are to land together, now or on a chosen frame. */
  batch(): Batch {
    return new Batch(this.#mirror);
  }

  /** Loads a bank, and gives its name. One of the same name is replaced, and the music keeps its place. */
  load(bank: Source): Promise<string> {
    return withBytes(bank, (bytes) => this.#mirror.channel.ask<string>(["load", bytes]));
  }

  /** Makes a sound from samples. Until it is unloaded, it stands in for any other of its name. */
  async loadSound(name: string, audio: Pcm, options: SoundOptions = {}): Promise<void> {
    const [{ samples, rate, channels = 1 }, { loopPoints, ...rest }] = [audio, options];
    await this.#mirror.channel.ask(["loadSound", name, rest, toFloats(samples), rate, channels, loopPoints]);
  }

  /** Makes a sound whose audio the game writes while it plays. */
  async loadFeed(name: string, options: FeedOptions): Promise<Feed> {
    const { rate, channels = 1, capacity = Math.ceil(rate / 2), ...rest } = options;
    const { channel, feeds } = this.#mirror;
    const serial = channel.next;
    await channel.ask(["loadFeed", name, rest, rate, channels, capacity]);
    const feed = new FeedWriter(channel, serial, channels, capacity, () => this.#closeRing(feeds, serial));
    feeds.set(serial, feed);
    return feed;
  }

  /** Unloads the sound or feed that has this name, or else the bank. What it is playing fades out. */
  unload(name: string): Promise<void> {
    return this.#mirror.channel.ask(["unload", name]);
  }

  /** Begins to copy what a bus plays. Up to `capacity` frames wait to be taken. */
  tap(bus: string, capacity = this.rate): Tap {
    const { channel, names, taps } = this.#mirror;
    const serial = channel.next;
    const tap = new TapReader(capacity, () => this.#closeRing(taps, serial));
    taps.set(channel.send(["tap", names.check("bus", bus)]), tap);
    return tap;
  }

  #closeRing(rings: Map<number, unknown>, serial: number): void {
    if (rings.delete(serial) && this.#mirror.channel.isOpen) this.#mirror.channel.send(["close", serial]);
  }

  /** All that one bank holds or, with no name, all that is loaded. */
  list(bank?: string): Entry[] {
    const { names } = this.#mirror;
    const name = bank === undefined ? undefined : names.find("bank", bank).name;
    return names.entries.filter((entry) => name === undefined || entry.bank === name);
  }

  /** Tells `listener` of each event of a kind when it is heard. Gives a function that ends this. */
  on(kind: EventKind | "any", listener: (event: EngineEvent) => void, options: ListenOptions = {}): () => void {
    return this.#mirror.events.on(kind, listener, options.early ?? false);
  }

  /** Has `log` told of errors, warnings and news, in place of any other. */
  setLog(log: ((level: LogLevel, message: string) => void) | undefined): void {
    this.#mirror.log = log;
  }

  /** Has the notes of the tracks of a name, of a MIDI channel from 1 or, with neither, of all sent as events. */
  reportNotes(parts?: string | number, on = true): void {
    this.#mirror.channel.send(["reportNotes", parts, on]);
  }

  /** Reads a global register. */
  get(register: string): number {
    const value = this.#mirror.register(register);
    if (value === undefined) throw unknown("global register", register);
    return value;
  }

  /** The sound that has this `id`, as after restoring a save from another visit. */
  sound(id: number): Sound {
    if (!Number.isSafeInteger(id) || id < 1) throw new DalsegnoError("argument", `${id} is not the id of a sound`);
    this.#mirror.channel.send(["watch", [id]]);
    return this.#mirror.sounds.handleOf(id);
  }

  /** Whether a sound, or anything of this name, stands still by its own pause or by one above it. */
  async isPaused(target: Target): Promise<boolean> {
    const { channel, sounds } = this.#mirror;
    return channel.ask(["isPaused", typeof target === "string" ? target : sounds.own(target).reference]);
  }

  /** Where a player is heard to be, or nothing while it plays nothing. */
  song(player = "main"): Song | undefined {
    return this.#mirror.history.song(player, this.clock().heard);
  }

  /** A bus's recent level. */
  meter(bus = "master"): Meter {
    const name = fold(this.#mirror.names.check("bus", bus));
    const row = this.#mirror.state.meters.find(([other]) => fold(other) === name) ?? [bus, 0, 0, 0, 0, 0];
    return { peak: [row[1], row[2]], rms: [row[3], row[4]], reduction: row[5] };
  }

  /** Starts afresh to measure the output's loudness, or stops. */
  measureLoudness(on = true): void {
    this.#mirror.channel.send(["measureLoudness", on]);
  }

  /** The latest reading, while it is being measured. */
  loudness(): Loudness | undefined {
    return this.#mirror.state.loudness;
  }

  stats(): Stats {
    return this.#mirror.state.stats;
  }

  /** The frames by which the limiter delays the output: the engine's frame N is frame N + latency of it. */
  get latency(): number {
    return this.#mirror.state.latency;
  }

  /** What it mixes for. */
  get speakers(): Speakers {
    return this.#speakers;
  }

  /** Mixes for other speakers from now on. The output keeps its channels, and each of the mix's goes to the nearest. */
  setSpeakers(speakers: Speakers): void {
    channelsOf(speakers);
    this.#mirror.channel.send(["setSpeakers", speakers]);
    this.#speakers = speakers;
  }

  /** Asks what the music will do in the next so many seconds, up to 60. It is made when the renderer next runs. */
  async forecast(seconds: number): Promise<Forecast> {
    const [mirror, serial] = [this.#mirror, this.#mirror.channel.next];
    mirror.freshForecasts.add(serial);
    const made = await mirror.channel.ask<{ start: number; end: number; events: RawEvent[] }>(["forecast", seconds]);
    return {
      ...made,
      events: made.events.map((event) => mirror.event(event)),
      get stale() {
        return !mirror.freshForecasts.has(serial);
      },
    };
  }

  /** Saves the whole musical state, even in mid-note. It is made when the renderer next runs. */
  async save(): Promise<Uint8Array<ArrayBuffer>> {
    const bytes = await this.#mirror.channel.ask<Uint8Array<ArrayBuffer>>(["save"]);
    if (bytes.length === 0) throw new DalsegnoError("save", "the state does not fit in a save");
    return bytes;
  }

  /** Goes back to a save, whose banks should be loaded first. What is on the buses of `keep` plays on as it is. */
  async restore(save: Uint8Array | ArrayBuffer, options: { keep?: readonly string[] } = {}): Promise<void> {
    const { channel, sounds } = this.#mirror;
    const bytes = save instanceof ArrayBuffer ? new Uint8Array(save) : save;
    channel.send(["watch", sounds.ids]);
    await channel.ask(["restore", bytes, options.keep ?? []]);
  }

  /** Starts to record a timeline that `dalsegno render` turns into the very samples that the player hears. */
  record(): void {
    this.#mirror.channel.send(["record"]);
  }

  /** Takes the text that has been recorded since the last time. */
  takeRecording(): Promise<string> {
    return this.#mirror.channel.ask(["takeRecording"]);
  }

  /** Ends the recording, and gives the rest of its text. */
  stopRecording(): Promise<string> {
    return this.#mirror.channel.ask(["stopRecording"]);
  }

  /** Waits until the engine has all the calls made so far, as before an `OfflineAudioContext` starts or resumes. */
  flush(): Promise<void> {
    return this.#mirror.channel.ask(["flush"]);
  }
}
