/** Brings audio to the one form that the module takes: interleaved floats. */

import { DalsegnoError } from "./error.js";
import type { Pcm, Samples } from "./types.js";

/** The engine keeps 16 bits, so whole numbers come back as they were. */
export function toFloats(samples: Samples): Float32Array {
  if (samples instanceof Float32Array) return samples;
  if (samples instanceof Int16Array) return new Float32Array(samples).map((sample) => sample / 32768);
  if (samples instanceof Uint8Array) return new Float32Array(samples).map((sample) => (sample - 128) / 128);
  throw new DalsegnoError("argument", "samples must be a Float32Array, an Int16Array or a Uint8Array");
}

export function interleave(buffer: AudioBuffer): Pcm {
  const channels = buffer.numberOfChannels;
  const samples = new Float32Array(buffer.length * channels);
  for (let channel = 0; channel < channels; channel++) {
    buffer.getChannelData(channel).forEach((sample, frame) => (samples[frame * channels + channel] = sample));
  }
  return { samples, rate: buffer.sampleRate, channels };
}
