/** The values that pass between the page and the module. `wasm/src/value.rs` is the other end, and has the format. */

import { DalsegnoError } from "./error.js";

const [NOTHING, FALSE, TRUE, NUMBER, TEXT, BYTES, LIST, RECORD, END] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

/** A buffer that has grown past this, for a bank or a sound, is not kept for the next message. */
const KEPT_BYTES = 1 << 16;
/** No argument nests deeper, but an object that holds itself would without end. */
const MOST_DEPTH = 6;

const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/** Collects values. One writer can be written into another, as a list, provided that it holds no bytes. */
export class Writer {
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  get isEmpty(): boolean {
    return this.#length === 0;
  }

  /** Adds all of the values or, if it throws, none. */
  write(...values: unknown[]): void {
    const length = this.#length;
    try {
      for (const value of values) this.#value(value, 0);
    } catch (error) {
      this.#length = length;
      throw error;
    }
  }

  /** Gives what has been written, in a buffer that may be transferred, and starts afresh. */
  take(): Uint8Array<ArrayBuffer> {
    const bytes = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    if (this.#bytes.length <= KEPT_BYTES) return bytes.slice();
    this.#resize(256);
    return bytes;
  }

  #value(value: unknown, depth: number): void {
    if (value === undefined || value === null) {
      this.#begin(NOTHING, 0);
    } else if (typeof value === "boolean") {
      this.#begin(value ? TRUE : FALSE, 0);
    } else if (typeof value === "number") {
      this.#begin(NUMBER, 8);
      this.#view.setFloat64(this.#length, value, true);
      this.#length += 8;
    } else if (typeof value === "string") {
      this.#begin(TEXT, 4 + 3 * value.length);
      const { written } = encoder.encodeInto(value, this.#bytes.subarray(this.#length + 4));
      this.#view.setUint32(this.#length, written, true);
      this.#length += 4 + written;
    } else if (ArrayBuffer.isView(value)) {
      this.#begin(BYTES, 8 + value.byteLength);
      this.#view.setUint32(this.#length, value.byteLength, true);
      this.#length = aligned(this.#length + 4);
      this.#append(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    } else if (value instanceof Writer) {
      this.#begin(LIST, value.#length);
      this.#append(value.#bytes.subarray(0, value.#length));
      this.#begin(END, 0);
    } else if (typeof value === "object" && depth < MOST_DEPTH) {
      const isList = Array.isArray(value);
      const fields = () => Object.entries(value).filter(([, field]) => field !== undefined && field !== null);
      this.#begin(isList ? LIST : RECORD, 0);
      for (const item of isList ? (value as unknown[]) : fields().flat()) this.#value(item, depth + 1);
      this.#begin(END, 0);
    } else {
      throw new DalsegnoError("argument", `the engine takes no such ${typeof value}`);
    }
  }

  #begin(tag: number, room: number): void {
    const needed = this.#length + 1 + room;
    if (needed > this.#bytes.length) this.#resize(Math.max(needed + 256, 2 * this.#bytes.length));
    this.#bytes[this.#length++] = tag;
  }

  #append(bytes: Uint8Array): void {
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  #resize(size: number): void {
    const old = this.#bytes.subarray(0, this.#length);
    this.#bytes = new Uint8Array(size);
    this.#bytes.set(old);
    this.#view = new DataView(this.#bytes.buffer);
  }
}

function aligned(place: number): number {
  return Math.ceil(place / 4) * 4;
}

/** The values of a message, of which none refers to its buffer. */
export function read(bytes: Uint8Array): unknown[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let at = 0;

  function sized(isAligned: boolean): Uint8Array {
    const [length, start] = [view.getUint32(at, true), isAligned ? aligned(at + 4) : at + 4];
    at = start + length;
    return bytes.subarray(start, at);
  }

  function list(): unknown[] {
    const items = [];
    for (let tag; (tag = bytes[at++] ?? END) !== END;) items.push(value(tag));
    return items;
  }

  function value(tag: number): unknown {
    switch (tag) {
      case NUMBER:
        at += 8;
        return view.getFloat64(at - 8, true);
      case TEXT:
        return decoder.decode(sized(false));
      case BYTES:
        return sized(true).slice();
      case LIST:
        return list();
      case RECORD: {
        const [items, record] = [list(), {} as Record<string, unknown>];
        for (let key = 0; key < items.length; key += 2) record[items[key] as string] = items[key + 1];
        return record;
      }
      default:
        return tag === NOTHING ? undefined : tag === TRUE;
    }
  }

  return list();
}
