import { BaseEngine, channelsOf } from "./base-engine.js";
import { DalsegnoError, fault } from "./error.js";
import { Machine } from "./machine.js";
import { Mirror } from "./mirror.js";
import type { Clock } from "./readings.js";
import { compile } from "./sources.js";
import type { Config } from "./types.js";

/** Frames between reports, so that events and taps do not overflow. */
const STRETCH = 4096;

/** A machine on the caller's own thread. */
class Direct {
  readonly isImmediate = true;
  readonly mirror: Mirror;
  #machine: Machine | undefined;

  constructor(machine: Machine, rate: number) {
    this.#machine = machine;
    this.mirror = new Mirror(this, rate);
  }

  /** Throws if the engine refuses the call. */
  send(calls: Uint8Array): void {
    const [refusal] = this.#run((machine) => machine.obey(calls));
    if (refusal) throw refusal[1];
  }

  render(frames: number, out: Float32Array): void {
    this.#run((machine) => {
      const place = machine.render(frames);
      out.set(machine.floats.subarray(place, place + out.length));
      machine.pump();
      return machine.report(0);
    });
    this.mirror.events.advance(this.mirror.state.moment.heard);
  }

  close(error?: DalsegnoError): void {
    this.mirror.close(error);
    this.#machine = undefined;
  }

  /** `work` gives the length of its notes. */
  #run(work: (machine: Machine) => number): [string, DalsegnoError][] {
    this.mirror.channel.checkOpen();
    const machine = this.#machine!;
    let length;
    try {
      length = work(machine);
    } catch (cause) {
      this.close(fault(cause));
      throw fault(cause);
    }
    const place = machine.notes;
    return this.mirror.receive(machine.bytes.subarray(place, place + length));
  }
}

/** An engine with no Web Audio, whose samples the caller pulls: in Node.js, in a worker or in a page. */
export class OfflineEngine extends BaseEngine {
  /** The samples in each frame. */
  readonly channels: number;
  readonly #direct: Direct;

  static async create(options: Config = {}): Promise<OfflineEngine> {
    const { wasm, output = options.speakers ?? "stereo", ...config } = options;
    const machine = new Machine(await WebAssembly.instantiate(await compile(wasm)));
    const rate = config.rate ?? 48000;
    const engine = new OfflineEngine(new Direct(machine, rate), rate, { ...config, output });
    await engine.#direct.mirror.channel.ask(["create", { ...config, rate, offline: true }, output]);
    await engine.flush();
    return engine;
  }

  private constructor(direct: Direct, rate: number, config: Config) {
    super(direct.mirror, rate, config.speakers ?? "stereo");
    this.channels = channelsOf(config.output ?? "stereo");
    this.#direct = direct;
  }

  /**
   * Renders so many interleaved frames, or as many as fill an array. Listeners are told of their events on the way.
   * The samples do not depend on how they are cut into calls.
   */
  render(frames: number | Float32Array): Float32Array {
    const { channels } = this;
    const count = typeof frames === "number" ? frames : frames.length / channels;
    if (!Number.isInteger(count) || count < 0) {
      throw new DalsegnoError("argument", `expected a whole number of frames, but got ${count}`);
    }
    const out = typeof frames === "number" ? new Float32Array(count * channels) : frames;
    for (let done = 0; done < count; done += STRETCH) {
      const length = Math.min(STRETCH, count - done);
      this.#direct.render(length, out.subarray(done * channels, (done + length) * channels));
    }
    return out;
  }

  clock(): Clock {
    const { heard, rendered, beat } = this.#direct.mirror.state.moment;
    return { rate: this.rate, heard, rendered, beat };
  }

  setExtraLatency(seconds: number): void {
    this.#direct.mirror.channel.send(["setExtraLatency", seconds]);
  }

  close(): void {
    this.#direct.close();
  }
}
