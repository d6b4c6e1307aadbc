import type { Channel } from "./channel.js";
import { DalsegnoError } from "./error.js";
import { toFloats } from "./samples.js";
import type { Samples } from "./types.js";

/** Where the game writes the audio of a feed. Play, stop and unload the feed by its name. */
export interface Feed {
  /** The frames that may wait to be played. */
  readonly capacity: number;
  /** The frames that have been written and not yet played. */
  readonly fill: number;
  /** How often it has run dry while it was playing. */
  readonly underruns: number;
  /** Adds as many frames as there is room for, and says how many. */
  write(samples: Samples): number;
  /** Ends the writing. What has been written plays on. */
  close(): void;
}

export class FeedWriter implements Feed {
  readonly capacity: number;
  underruns = 0;
  readonly #channel: Channel;
  readonly #serial: number;
  readonly #channels: number;
  #close: (() => void) | undefined;
  #reported = 0;
  /** Frames that no report has counted. With them the fill is never too low, so the engine has room for all it gets. */
  #underWay = 0;

  constructor(channel: Channel, serial: number, channels: number, capacity: number, close: () => void) {
    this.#channel = channel;
    this.#serial = serial;
    this.#channels = channels;
    this.capacity = capacity;
    this.#close = close;
  }

  get fill(): number {
    return this.#reported + this.#underWay;
  }

  write(samples: Samples): number {
    if (!this.#close) throw new DalsegnoError("argument", "the feed is closed");
    const floats = toFloats(samples);
    const frames = Math.min(Math.floor(floats.length / this.#channels), this.capacity - this.fill);
    this.#channel.send(["write", this.#serial, floats.subarray(0, frames * this.#channels)]);
    this.#underWay += frames;
    return frames;
  }

  close(): void {
    this.#close?.();
    this.#close = undefined;
  }

  update(received: number, fill: number, underruns: number): void {
    this.#underWay -= received;
    [this.#reported, this.underruns] = [fill, underruns];
  }
}
