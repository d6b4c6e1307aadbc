import { Controls } from "./controls.js";
import type { Sent } from "./controls.js";
import type { Mirror } from "./mirror.js";
import { Writer } from "./wire.js";

/** Calls that land on one frame, so that no script sees some of them without the rest. A submit leaves it empty. */
export class Batch extends Controls {
  readonly #mirror: Mirror;
  readonly #calls: Writer;
  readonly #whenSent: Sent[];

  /** @internal */
  constructor(mirror: Mirror) {
    const [calls, whenSent] = [new Writer(), [] as Sent[]];
    super(mirror, (call, sent) => {
      calls.write(call);
      if (sent) whenSent.push(sent);
    });
    this.#mirror = mirror;
    this.#calls = calls;
    this.#whenSent = whenSent;
  }

  submit(): void {
    this.#send(undefined, undefined);
  }

  /** Lands on exactly this frame of the clock, or at once if that has been rendered. */
  submitAt(frame: number): void {
    this.#send(undefined, frame);
  }

  /** Lands when the `count` of a player's song comes to this. If the player stops first, the calls are dropped. */
  submitOn(player: string, count: number): void {
    this.#send(this.#mirror.names.check("player", player), count);
  }

  #send(player: string | undefined, when: number | undefined): void {
    const { channel, state } = this.#mirror;
    const [serial, isScheduled] = [channel.next, player !== undefined || (when ?? 0) > state.moment.rendered];
    try {
      channel.send(["batch", this.#calls, player, when]);
    } finally {
      this.#calls.take();
      for (const sent of this.#whenSent.splice(0)) sent(serial, isScheduled);
    }
  }
}
