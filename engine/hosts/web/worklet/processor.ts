/** The audio thread's end. It is bundled into one file, `worklet.js`. */

import { Machine } from "../src/machine.js";

/** About 11 ms, which is less than it takes a frame to reach the speakers. */
const FRAMES_BETWEEN_REPORTS = 512;
/** Longer notes are rare, and are copied by the browser into a buffer of their own. */
const MOST_REUSED_BITS = 15;
/** The tag that ends a list, and so the notes in a buffer that is longer than they. */
const END = 8;

class Processor extends AudioWorkletProcessor {
  #machine: Machine | undefined;
  /** By the bits of their lengths. Posting one copies it, so that a report makes no garbage here. */
  readonly #envelopes = Array.from({ length: MOST_REUSED_BITS + 1 }, (_, bits) => new Uint8Array(1 << bits));
  #unreported = 0;

  constructor(options: { processorOptions: { module: WebAssembly.Module } }) {
    super();
    this.#machine = new Machine(new WebAssembly.Instance(options.processorOptions.module));
    this.port.onmessage = ({ data }: MessageEvent<Uint8Array | null>) => {
      if (data === null) this.#machine = undefined;
      else this.#obey(data);
    };
  }

  process(_inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    const machine = this.#machine;
    const planes = outputs[0];
    const frames = planes?.[0]?.length;
    if (!machine || !planes || !frames) return machine !== undefined;
    try {
      const place = machine.render(frames);
      const floats = machine.floats;
      const channels = planes.length;
      for (let channel = 0; channel < channels; channel++) {
        const plane = planes[channel]!;
        for (let frame = 0; frame < frames; frame++) plane[frame] = floats[place + frame * channels + channel]!;
      }
      // Here, rather than on a timer of the page's, streams go on however busy the page is.
      machine.pump();
      this.#unreported += frames;
      if (this.#unreported >= FRAMES_BETWEEN_REPORTS) {
        this.#unreported = 0;
        this.#post(machine, machine.report(currentFrame + frames));
      }
    } catch (error) {
      this.#fail(error);
    }
    return true;
  }

  #obey(calls: Uint8Array): void {
    try {
      if (this.#machine) this.#post(this.#machine, this.#machine.obey(calls));
    } catch (error) {
      this.#fail(error);
    }
  }

  #post(machine: Machine, length: number): void {
    if (length === 0) return;
    const place = machine.notes;
    const bytes = machine.bytes;
    const envelope = this.#envelopes[32 - Math.clz32(length)];
    if (envelope) {
      for (let at = 0; at < length; at++) envelope[at] = bytes[place + at]!;
      envelope[length] = END;
      this.port.postMessage(envelope);
    } else {
      const notes = bytes.slice(place, place + length);
      this.port.postMessage(notes, [notes.buffer]);
    }
  }

  #fail(error: unknown): void {
    this.#machine = undefined;
    this.port.postMessage(String(error));
  }
}

registerProcessor("dalsegno", Processor);
