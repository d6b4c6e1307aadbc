/** The controls for all that is loaded: players, sliders, pads and snapshots. */

import type { Engine, Entry, EntryKind, Sound } from "../src/index.js";
import { button, group, make, section, setAttribute, toggle } from "./dom.js";
import type { Widget } from "./dom.js";
import { slider } from "./registers.js";

export class Desk {
  readonly #engine: Engine;
  /** The local registers that have been moved. Every player and sound that the page starts gets them. */
  readonly #locals = new Map<string, number>();
  /** By the name of their pad. */
  readonly #sounds = new Map<string, Sound[]>();
  readonly #snapshots = new Set<string>();
  #players: string[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** The player whose beat is shown. */
  get leader(): string | undefined {
    return this.#players.find((player) => this.#engine.song(player));
  }

  /** Call it again after a load, and what is playing stays lit. */
  columns(): Widget[] {
    const entries = this.#engine.list();
    const all = (kind: EntryKind) => unique(entries.filter((entry) => entry.kind === kind));
    const [registers, sequences] = [all("register"), all("sequence")];
    const isMain = ({ name }: Entry) => name.toLowerCase() === "main";
    const declared = unique([...all("player"), ...sequences.filter(isMain)]);
    const players = [...declared.filter(isMain), ...declared.filter((player) => !isMain(player))];
    const others = sequences.filter((sequence) => !isMain(sequence));
    this.#players = ["main", ...[...players, ...others].map(({ name }) => name)];
    for (const name of this.#locals.keys()) {
      if (!registers.some((register) => register.local && register.name === name)) this.#locals.delete(name);
    }

    const sliders = (wanted: (register: Entry) => boolean) =>
      registers.filter(wanted).map((register) => {
        const values = entries.filter(({ kind, owner }) => kind === "value" && owner === register.name);
        return this.#slider(register, unique(values));
      });
    const left = [
      ...section(
        "Players",
        "keys",
        (players.length > 0 ? players : others).map(({ name }) => this.#player(name)),
      ),
      ...section(
        "Registers",
        "",
        sliders(({ local, out }) => !local && !out),
      ),
      ...section(
        "Registers of each sound",
        "",
        sliders(({ local, out }) => local && !out),
      ),
      ...section(
        "From the score",
        "",
        sliders(({ local, out }) => !local && out),
      ),
    ];
    const switches = players.length > 0 && sequences.length > 1 ? sequences : [];
    const right = [
      ...section(
        "Sounds",
        "pads",
        all("sound").map(({ name }) => this.#pad(name)),
      ),
      ...section(
        "Switch to",
        "keys",
        switches.map(({ name }) => this.#switch(name)),
      ),
      ...section(
        "Snapshots",
        "keys",
        all("snapshot").map(({ name }) => this.#snapshot(name)),
      ),
    ];
    return [left, right].filter((column) => column.length > 0).map((column) => group("column", column));
  }

  #player(name: string): Widget {
    const engine = this.#engine;
    // A player that waits between two sequences has no song, but is still to be stopped.
    let [isStarted, wasHeard] = [false, false];
    const isOn = () => {
      const isHeard = engine.song(name) !== undefined;
      if (wasHeard && engine.stats().players === 0) isStarted = wasHeard = false;
      wasHeard ||= isHeard;
      return isHeard || isStarted;
    };
    return toggle(name, isOn, () => {
      isStarted = !isOn();
      wasHeard = false;
      if (!isStarted) return engine.stop(name);
      engine.start(name);
      for (const [register, value] of this.#locals) engine.setLocal(name, register, value);
    });
  }

  #switch(name: string): Widget {
    const isOn = () => this.#engine.song()?.sequence === name;
    return toggle(name, isOn, () => this.#engine.switch(name));
  }

  #slider(register: Entry, values: Entry[]): Widget {
    const [engine, { name }] = [this.#engine, register];
    if (!register.local)
      return slider(
        register,
        values,
        () => engine.get(name),
        (value) => engine.set(name, value),
      );
    const write = (value: number) => {
      this.#locals.set(name, value);
      const players = this.#players.filter((player) => engine.song(player));
      for (const target of [...players, ...[...this.#sounds.values()].flat()]) engine.setLocal(target, name, value);
    };
    return slider(register, values, () => this.#locals.get(name) ?? register.value, write);
  }

  #pad(name: string): Widget {
    const playing = () => (this.#sounds.get(name) ?? []).filter(({ state }) => state !== "ended");
    const play = button(name, () => {
      this.#sounds.set(name, [...playing(), this.#engine.play(name, { with: Object.fromEntries(this.#locals) })]);
    });
    const stop = Object.assign(
      button("■", () => playing().forEach((sound) => sound.stop())),
      {
        ariaLabel: `Stop ${name}`,
      },
    );
    return {
      node: make("div", "pad", play, stop),
      update() {
        const isPlaying = playing().length > 0;
        play.classList.toggle("lit", isPlaying);
        // Were it disabled outright, the keyboard would lose its place when the sound ends.
        setAttribute(stop, "aria-disabled", String(!isPlaying));
      },
    };
  }

  #snapshot(name: string): Widget {
    const isOn = () => this.#snapshots.has(name);
    return toggle(name, isOn, () => {
      if (this.#snapshots.delete(name)) return this.#engine.release(name);
      this.#snapshots.add(name);
      this.#engine.snapshot(name);
    });
  }
}

/** Banks share the registers of one name. */
function unique(entries: Entry[]): Entry[] {
  return [...new Map(entries.map((entry) => [entry.name.toLowerCase(), entry])).values()];
}
