/** The strip that stays in view: pause, the beat, the volume and subtitles. */

import type { Engine } from "../src/index.js";
import { byId, make, setText } from "./dom.js";

const MOST_LAMPS = 16;

export class Transport {
  readonly #engine: Engine;
  /** The beats of the last whole bar, and the beat that is heard. */
  #meter = 4;
  #beat = 0;
  #captionEnds = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    const [pause, volume] = [byId("pause"), byId<HTMLInputElement>("volume")];
    pause.textContent = "Pause";
    pause.onclick = () => {
      const isPaused = pause.textContent !== "Pause";
      if (isPaused) engine.resume("master");
      else engine.pause("master");
      pause.textContent = isPaused ? "Pause" : "Resume";
    };
    const setVolume = () => {
      engine.setBus("master", "gain", volume.value === volume.min ? -Infinity : volume.valueAsNumber, 0.05);
      volume.ariaValueText = `${volume.value} dB`;
    };
    volume.oninput = setVolume;
    setVolume();
    this.#caption("", 0);
    engine.on("subtitle", ({ speaker, text, seconds }) =>
      this.#caption(speaker ? `${speaker}: ${text}` : text, seconds),
    );
    engine.on("interrupted", () => this.#caption("", 0));
    byId("transport").hidden = false;
  }

  #caption(text: string, seconds: number): void {
    byId("caption").textContent = text;
    this.#captionEnds = this.#engine.clock().heard + (seconds + 1) * this.#engine.rate;
  }

  update(leader: string | undefined): void {
    const engine = this.#engine;
    const song = leader === undefined ? undefined : engine.song(leader);
    const beat = song?.beat ?? 0;
    // A bank does not list its time signatures, so the lamps follow the bars that are heard.
    if (beat === 1 && this.#beat > 1) this.#meter = this.#beat;
    [this.#beat, this.#meter] = [beat, Math.max(this.#meter, beat)];
    const [lamps, count] = [byId("lamps"), Math.min(this.#meter, MOST_LAMPS)];
    if (lamps.children.length !== count)
      lamps.replaceChildren(...Array.from({ length: count }, () => make("span", "")));
    [...lamps.children].forEach((lamp, at) => lamp.classList.toggle("lit", at === (beat - 1) % count));

    const place = song && `${song.bar}:${song.beat} · ${Math.round(song.tempo)} bpm · ${song.sequence}`;
    setText(byId("place"), place ?? "Press a player");
    byId<HTMLMeterElement>("meter").value = 20 * Math.log10(Math.max(...engine.meter().peak, 1e-4));
    if (engine.clock().heard > this.#captionEnds) setText(byId("caption"), "");
  }
}
