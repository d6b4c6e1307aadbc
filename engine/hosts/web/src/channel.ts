/** Carries calls to the module, and matches its answers with them. */

import { DalsegnoError } from "./error.js";
import type { ErrorKind } from "./error.js";
import { Writer } from "./wire.js";

/** A name and its arguments. */
export type Call = [name: string, ...values: unknown[]];

export interface Transport {
  /** Whether the module answers before `send` returns. Otherwise the calls of one task go in one message. */
  readonly isImmediate: boolean;
  send(message: Uint8Array<ArrayBuffer>): void;
}

interface Question {
  resolve(value: unknown): void;
  reject(error: DalsegnoError): void;
}

export class Channel {
  readonly #transport: Transport;
  readonly #writer = new Writer();
  readonly #questions = new Map<number, Question>();
  #serial = 0;
  #end: DalsegnoError | undefined;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** The serial that the next call will have. */
  get next(): number {
    return this.#serial + 1;
  }

  get isOpen(): boolean {
    return !this.#end;
  }

  checkOpen(): void {
    if (this.#end) throw new DalsegnoError(this.#end.kind, this.#end.message);
  }

  /** Gives the call's serial. */
  send(call: Call): number {
    this.checkOpen();
    const [serial, isFirst] = [this.next, this.#writer.isEmpty];
    this.#writer.write(serial, call);
    this.#serial = serial;
    if (this.#transport.isImmediate) this.#flush();
    else if (isFirst) queueMicrotask(() => this.#flush());
    return serial;
  }

  /** Sends a call that gets a reply. */
  async ask<T = void>(call: Call): Promise<T> {
    const serial = this.next;
    try {
      return await new Promise<T>((resolve, reject) => {
        this.#questions.set(serial, { resolve, reject });
        try {
          this.send(call);
        } catch (error) {
          this.#questions.delete(serial);
          throw error;
        }
      });
    } catch (error) {
      // Made again here, its stack leads to the caller.
      throw error instanceof DalsegnoError ? new DalsegnoError(error.kind, error.message) : error;
    }
  }

  answer(serial: number, value: unknown): void {
    this.#take(serial)?.resolve(value);
  }

  /** Says whether anyone was waiting to hear of it. */
  refuse(serial: number, kind: ErrorKind, message: string): boolean {
    const question = this.#take(serial);
    question?.reject(new DalsegnoError(kind, message));
    return question !== undefined;
  }

  /** Refuses all that waits, and all that is to come. */
  close(error: DalsegnoError): void {
    this.#end ??= error;
    for (const serial of this.#questions.keys()) this.refuse(serial, error.kind, error.message);
  }

  #take(serial: number): Question | undefined {
    const question = this.#questions.get(serial);
    this.#questions.delete(serial);
    return question;
  }

  #flush(): void {
    const message = this.#writer.take();
    if (this.isOpen) this.#transport.send(message);
  }
}
