/** One instance of the WebAssembly module. It runs in the worklet too, so it uses nothing of a page's. */

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  obey(): number;
  render(frames: number): number;
  pump(): void;
  report(now: number): number;
  notes(): number;
}

/** Places are indexes into `bytes` or `floats`. Any call may grow the memory, so ask for those again after each. */
export class Machine {
  readonly #exports: Exports;
  #bytes = new Uint8Array();
  #floats = new Float32Array();

  constructor(instance: WebAssembly.Instance) {
    this.#exports = instance.exports as unknown as Exports;
  }

  // Growth detaches the old buffer, which leaves its views empty.
  get bytes(): Uint8Array {
    if (this.#bytes.length === 0) this.#bytes = new Uint8Array(this.#exports.memory.buffer);
    return this.#bytes;
  }

  get floats(): Float32Array {
    if (this.#floats.length === 0) this.#floats = new Float32Array(this.#exports.memory.buffer);
    return this.#floats;
  }

  /** The place of the latest notes. */
  get notes(): number {
    return this.#exports.notes() >>> 0;
  }

  /** Carries out a message of calls, and gives the length of the notes. */
  obey(calls: Uint8Array): number {
    const place = this.#exports.reserve(calls.length) >>> 0;
    this.bytes.set(calls, place);
    return this.#exports.obey();
  }

  /** Gives the place of the interleaved samples. */
  render(frames: number): number {
    return this.#exports.render(frames) >>> 2;
  }

  /** Reads streams ahead, and frees the banks that are gone. */
  pump(): void {
    this.#exports.pump();
  }

  /** Notes what has come of rendering, and gives the length of that. `now` is the audio context's next frame. */
  report(now: number): number {
    return this.#exports.report(now);
  }
}
