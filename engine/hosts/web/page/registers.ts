/** A slider for each register, with a button for each of its named values. */

import type { Entry } from "../src/index.js";
import { group, make, setAttribute, setText, toggle } from "./dom.js";
import type { Widget } from "./dom.js";

let made = 0;

export function slider(register: Entry, values: Entry[], read: () => number, write: (value: number) => void): Widget {
  const id = `register-${made++}`;
  // The game reads an `out` register, and so the page only shows it.
  const input = register.out ? make("meter", "") : Object.assign(make("input", ""), { type: "range" });
  Object.assign(input, { id, min: 0, max: 127, value: read() });
  input.oninput = () => write(Number(input.value));
  input.setAttribute("aria-describedby", `${id}-doc`);

  const label = Object.assign(make("label", "", register.name), { htmlFor: id });
  const reading = Object.assign(make("span", "reading"), { ariaHidden: "true" });
  const doc = Object.assign(make("p", "doc", register.doc), { id: `${id}-doc` });
  const key = ({ name, value }: Entry) =>
    toggle(
      name,
      () => read() === value,
      () => write(value),
    );
  const keys = group("keys", register.out ? [] : values.map(key));
  Object.assign(keys.node, { role: "group", ariaLabel: `Values of ${register.name}` });

  return {
    node: make("div", "register", make("div", "heading", label, reading), doc, input, keys.node),
    update() {
      const value = read();
      const name = values.find((named) => named.value === value)?.name;
      if (Number(input.value) !== value) Object.assign(input, { value });
      setText(reading, name === undefined ? String(value) : `${name} (${value})`);
      setAttribute(input, "aria-valuetext", reading.textContent);
      keys.update();
    },
  };
}
