import { resumeOnGesture, whenRunning } from "./autoplay.js";
import { BaseEngine, channelsOf } from "./base-engine.js";
import { DalsegnoError, fault, messageOf } from "./error.js";
import { Mirror } from "./mirror.js";
import type { Clock } from "./readings.js";
import { interleave } from "./samples.js";
import { compile, withBytes } from "./sources.js";
import type { Config, Pcm, SoundOptions, Source, Speakers } from "./types.js";

export interface EngineOptions extends Config {
  /** The context to play in (a new one, which closes with the engine). */
  context?: BaseAudioContext;
  /** What its node is connected to, or `null` for nothing (the context's destination). */
  destination?: AudioNode | null;
  /** Whether the first click, tap or key starts a context that the browser holds back (true). */
  resumeOnGesture?: boolean;
  /** Where `worklet.js` is (beside the package's code). */
  worklet?: string | URL;
}

/** How far the clock may run ahead of the latest report, should the node not be pulled. */
const MOST_UNREPORTED_SECONDS = 0.1;
const MOST_LATENCY = 2;

/** An engine that plays in Web Audio. It renders on the audio thread, in an AudioWorklet. */
export class Engine extends BaseEngine {
  readonly context: BaseAudioContext;
  /** Its output, which connects like any other node. */
  readonly node: AudioNode;
  /** Resolves when the context first runs, which may take a click. */
  readonly started: Promise<void>;
  readonly #mirror: Mirror;
  readonly #port: MessagePort;
  readonly #closing = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** The furthest frame that has been heard, and the frames that the game adds to the delay. */
  #furthest = 0;
  #delay = 0;

  /** It does not wait for a click: banks load and calls are taken while the browser still holds the context back. */
  static async create(options: EngineOptions = {}): Promise<Engine> {
    if (typeof AudioWorkletNode === "undefined") {
      const message =
        "there is no AudioWorklet here: serve the page over HTTPS or from localhost, or use OfflineEngine";
      throw new DalsegnoError("unsupported", message);
    }
    const { context: given, destination: wanted, resumeOnGesture: resumes, worklet, wasm, output, ...config } = options;
    const theirs = given ?? wanted?.context;
    const context = theirs ?? new AudioContext(config.rate === undefined ? {} : { sampleRate: config.rate });
    const closeOwn = () => {
      if (context !== theirs && context.state !== "closed") void (context as AudioContext).close();
    };
    let engine;
    try {
      if ((config.rate ?? context.sampleRate) !== context.sampleRate) {
        throw new DalsegnoError("argument", `\`rate\` is ${config.rate}, but the context's is ${context.sampleRate}`);
      }
      const [module] = await Promise.all([compile(wasm), addWorklet(context, worklet)]);
      const destination = wanted === undefined ? context.destination : wanted;
      const layout = output ?? outputFor(config.speakers ?? "stereo", destination);
      const node = new AudioWorkletNode(context, "dalsegno", {
        numberOfInputs: 0,
        outputChannelCount: [channelsOf(layout)],
        processorOptions: { module },
      });
      engine = new Engine(node, config.speakers ?? "stereo");
      engine.#closing.signal.addEventListener("abort", closeOwn);
      const isLive = context instanceof AudioContext;
      if (isLive && (resumes ?? true)) resumeOnGesture(context, engine.#closing.signal);
      await engine.#mirror.channel.ask(["create", { ...config, rate: context.sampleRate, offline: !isLive }, layout]);
      await engine.flush();
      if (destination) connect(node, channelsOf(layout), destination);
      return engine;
    } catch (error) {
      if (engine) engine.close();
      else closeOwn();
      throw error;
    }
  }

  private constructor(node: AudioWorkletNode, speakers: Speakers) {
    const { context, port } = node;
    const send = (message: Uint8Array<ArrayBuffer>) => port.postMessage(message, [message.buffer]);
    const mirror = new Mirror({ isImmediate: false, send }, context.sampleRate);
    super(mirror, context.sampleRate, speakers);
    this.context = context;
    this.node = node;
    this.started = whenRunning(context, this.#closing.signal);
    this.#mirror = mirror;
    this.#port = port;
    port.onmessage = ({ data }: MessageEvent<Uint8Array | string>) => {
      if (typeof data === "string") this.#fail(data);
      else this.#receive(data);
    };
    node.onprocessorerror = (event) => this.#fail(event.message);
    const onChange = () => {
      // An offline context closes when it has finished, and its engine still has events and a recording to give.
      if (context.state === "closed" && context instanceof AudioContext) this.close();
      else this.#tellEvents();
    };
    context.addEventListener("statechange", onChange, { signal: this.#closing.signal });
  }

  /** Makes a sound from samples, an `AudioBuffer`, or a file that the browser can decode. */
  override async loadSound(name: string, audio: Pcm | AudioBuffer | Source, options?: SoundOptions): Promise<void> {
    if (audio instanceof AudioBuffer) return super.loadSound(name, interleave(audio), options);
    if (typeof audio === "object" && "samples" in audio) return super.loadSound(name, audio, options);
    // Decoding takes the buffer away, so it gets a copy.
    const buffer = await withBytes(audio, (bytes) => this.context.decodeAudioData(bytes.slice().buffer), "file");
    return this.loadSound(name, buffer, options);
  }

  clock(): Clock {
    const { rate, context } = this;
    const { state, origin, history } = this.#mirror;
    let { heard, rendered } = state.moment;
    if (origin !== undefined && context instanceof AudioContext && context.state === "running") {
      const most = rendered + MOST_UNREPORTED_SECONDS * rate;
      const frameAt = (time: number) => Math.round(Math.min(time * rate - origin, most));
      rendered = Math.max(rendered, frameAt(context.currentTime));
      heard = frameAt(timeHeard(context)) - state.latency;
    }
    this.#furthest = Math.max(this.#furthest, heard);
    heard = Math.max(this.#furthest - this.#delay, 0);
    return { rate, heard, rendered, beat: history.beat(heard) };
  }

  /** The context's time at which a frame of the engine's leaves its node, for scheduling other nodes with the music. */
  timeOf(frame: number): number {
    const origin = this.#mirror.origin ?? this.context.currentTime * this.rate;
    return (origin + frame + this.latency) / this.rate;
  }

  setExtraLatency(seconds: number): void {
    if (!(Math.abs(seconds) <= MOST_LATENCY)) {
      const message = `a latency is ${seconds} s, but must be from -${MOST_LATENCY} to ${MOST_LATENCY}`;
      throw new DalsegnoError("argument", message);
    }
    this.#delay = Math.round(seconds * this.rate);
  }

  close(): void {
    this.#mirror.close();
    clearTimeout(this.#timer);
    this.#port.onmessage = null;
    this.#port.postMessage(null);
    this.node.disconnect();
    this.#closing.abort();
  }

  #receive(message: Uint8Array): void {
    const mirror = this.#mirror;
    for (const [call, error] of mirror.receive(message)) {
      mirror.events.raise(mirror.state.moment.rendered, call, error.message);
    }
    this.#tellEvents();
  }

  #tellEvents(): void {
    const { heard } = this.clock();
    const next = this.#mirror.events.advance(heard);
    clearTimeout(this.#timer);
    if (next !== undefined && this.context.state === "running") {
      this.#timer = setTimeout(() => this.#tellEvents(), Math.ceil((1000 * (next - heard)) / this.rate));
    }
  }

  #fail(cause: string): void {
    const [mirror, error] = [this.#mirror, fault(cause)];
    mirror.channel.close(error);
    mirror.events.raise(mirror.state.moment.rendered, "", error.message);
    this.close();
  }
}

async function addWorklet(context: BaseAudioContext, given: string | URL | undefined): Promise<void> {
  // Vite would make so small a file a data URL, which a page's content security policy may forbid.
  const url = given ?? new URL("./worklet.js?no-inline", import.meta.url);
  try {
    await context.audioWorklet.addModule(url);
  } catch (cause) {
    throw new DalsegnoError("io", `${String(url)}: ${messageOf(cause)}`, { cause });
  }
}

/** Where the device lacks the channels, the engine folds them down. Web Audio would drop those past 5.1. */
function outputFor(speakers: Speakers, destination: AudioNode | null): Speakers {
  const most = destination instanceof AudioDestinationNode ? destination.maxChannelCount : Infinity;
  return channelsOf(speakers) > most ? (most === 1 ? "mono" : "stereo") : speakers;
}

function connect(node: AudioNode, channels: number, destination: AudioNode): void {
  const isDevice = destination instanceof AudioDestinationNode;
  if (isDevice && channels > destination.channelCount && channels <= destination.maxChannelCount) {
    destination.channelCount = channels;
  }
  node.connect(destination);
}

/** The context's time of the frame that is leaving the speakers. */
function timeHeard(context: AudioContext): number {
  const { contextTime = 0, performanceTime = 0 } = context.getOutputTimestamp();
  const since = performanceTime > 0 ? (performance.now() - performanceTime) / 1000 : 0;
  return Math.min(contextTime + since, context.currentTime);
}
