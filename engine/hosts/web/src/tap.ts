import { DalsegnoError } from "./error.js";

const MOST_BINS = 8192;
const MOST_FRAMES = 1 << 24;

/** A copy of what a bus plays, after its effects and its gain. */
export interface Tap {
  /** The frames that were dropped, the oldest first, because too many were waiting. */
  readonly lost: number;
  /** Takes the oldest frames that are waiting, as interleaved stereo, and says how many. */
  read(samples: Float32Array): number;
  /**
   * Takes all the frames that are waiting, and gives the spectrum of the latest: twice as many as there are bins. The
   * number of bins is a power of two from 16 to 8192. They lie evenly from 0 Hz to just under half the engine's rate, and
   * a sine in both channels reads as its amplitude.
   */
  spectrum(bins: Float32Array): void;
  close(): void;
}

export class TapReader implements Tap {
  lost = 0;
  readonly close: () => void;
  readonly #capacity: number;
  readonly #ring: Float32Array;
  /** In frames since the first. */
  #written = 0;
  #taken = 0;

  constructor(capacity: number, close: () => void) {
    if (!Number.isInteger(capacity) || capacity < 1 || capacity > MOST_FRAMES) {
      throw new DalsegnoError("argument", `the capacity is ${capacity}, but must be from 1 to ${MOST_FRAMES}`);
    }
    this.#capacity = capacity;
    this.#ring = new Float32Array(2 * Math.max(capacity, 2 * MOST_BINS));
    this.close = close;
  }

  add(samples: Float32Array): void {
    samples.forEach((sample, at) => (this.#ring[(2 * this.#written + at) % this.#ring.length] = sample));
    this.#written += samples.length / 2;
    const excess = Math.max(this.#written - this.#taken - this.#capacity, 0);
    this.#taken += excess;
    this.lost += excess;
  }

  #sample(frame: number, side: number): number {
    return frame < 0 ? 0 : this.#ring[(2 * frame + side) % this.#ring.length]!;
  }

  read(samples: Float32Array): number {
    const frames = Math.min(samples.length >> 1, this.#written - this.#taken);
    for (let at = 0; at < 2 * frames; at++) samples[at] = this.#sample(this.#taken, at);
    this.#taken += frames;
    return frames;
  }

  spectrum(bins: Float32Array): void {
    const length = 2 * bins.length;
    if (bins.length < 16 || bins.length > MOST_BINS || !Number.isInteger(Math.log2(length))) {
      const message = `there are ${bins.length} bins, but must be a power of two from 16 to ${MOST_BINS}`;
      throw new DalsegnoError("argument", message);
    }
    this.#taken = this.#written;
    const windowed = (side: number) =>
      new Float64Array(length).map(
        (_, at) => Math.sin((Math.PI * at) / length) ** 2 * this.#sample(this.#written - length + at, side),
      );
    // With the left as the real part and the right as the imaginary, a bin and its mirror hold the power of both.
    const [real, imaginary] = [windowed(0), windowed(1)];
    transform(real, imaginary);
    const power = (at: number) => real[at % length]! ** 2 + imaginary[at % length]! ** 2;
    bins.forEach((_, at) => (bins[at] = (2 * Math.sqrt(power(at) + power(length - at))) / length));
  }
}

/** The Fourier transform, in place. The engine's own would add a library to the module that every player downloads. */
function transform(real: Float64Array, imaginary: Float64Array): void {
  const length = real.length;
  for (let at = 1, reversed = 0; at < length; at++) {
    for (let bit = length >> 1; ((reversed ^= bit) & bit) === 0;) bit >>= 1;
    if (at < reversed) for (const part of [real, imaginary]) [part[at], part[reversed]] = [part[reversed]!, part[at]!];
  }
  for (let half = 1; half < length; half *= 2) {
    for (let step = 0; step < half; step++) {
      const [cos, sin] = [Math.cos((Math.PI * step) / half), -Math.sin((Math.PI * step) / half)];
      for (let low = step, high = step + half; low < length; low += 2 * half, high += 2 * half) {
        const x = real[high]! * cos - imaginary[high]! * sin;
        const y = real[high]! * sin + imaginary[high]! * cos;
        real[high] = real[low]! - x;
        imaginary[high] = imaginary[low]! - y;
        real[low]! += x;
        imaginary[low]! += y;
      }
    }
  }
}
