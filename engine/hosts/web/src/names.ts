/** The names that are loaded. The page keeps a copy, so that a misspelt one throws where it was written. */

import { DalsegnoError } from "./error.js";
import type { Entry, EntryKind } from "./readings.js";
import type { RegisterValue } from "./types.js";

const STANDARD_BUSES = ["master", "music", "sfx", "ambience", "voice"];

/** As in the engine, neither letter case nor the Unicode form of an accent matters. */
export function fold(name: string): string {
  if (typeof name !== "string") throw new DalsegnoError("argument", `expected a name, but got ${String(name)}`);
  return name.toLowerCase().normalize();
}

export function unknown(noun: string, name: string): DalsegnoError {
  return new DalsegnoError("unknownName", `no ${noun} named \`${name}\` is loaded`);
}

export class Names {
  readonly entries: readonly Entry[];
  readonly #byKey = new Map<string, Entry>();

  constructor(entries: readonly Entry[]) {
    this.entries = entries;
    for (const entry of entries) {
      const { kind, name, owner } = entry;
      this.#byKey.set(key(kind, name, kind === "value" ? owner : ""), entry);
      if (kind === "sequence") this.#byKey.set(key("player", name), entry);
    }
  }

  find(kind: EntryKind, name: string): Entry {
    const entry = this.#byKey.get(key(kind, name));
    if (!entry) throw unknown(kind, name);
    return entry;
  }

  /** Gives the name back if it is loaded. */
  check(kind: EntryKind, name: string): string {
    // The engine has these even where no bank lists them, and knows best whether a call can use them.
    const isGiven = kind === "bus" ? STANDARD_BUSES.includes(fold(name)) : kind === "player" && fold(name) === "main";
    if (!isGiven) this.find(kind, name);
    return name;
  }

  /** The number to write to a register that is `local`, or that is not. */
  valueFor(register: string, local: boolean, value: RegisterValue): number {
    if (this.find("register", register).local !== local) {
      const advice = local ? "global, so write it with `set`" : "local, so write it with `setLocal`";
      throw new DalsegnoError("argument", `the register \`${register}\` is ${advice}`);
    }
    const number = typeof value === "string" ? this.#byKey.get(key("value", value, register))?.value : value;
    if (number === undefined || !Number.isFinite(number)) {
      const kind = typeof value === "string" ? "unknownName" : "argument";
      throw new DalsegnoError(kind, `the register \`${register}\` has no value \`${value}\``);
    }
    return Math.min(Math.max(number, 0), 127);
  }
}

function key(kind: EntryKind, name: string, owner = ""): string {
  return `${kind}\0${fold(name)}\0${fold(owner)}`;
}
