// Prints a module as text with like functions side by side, as gzip sees only 32 kB back: node order.js WASM
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const CODE_SECTION = 10;
/** The bytes in a phrase, and how many bytes of the latest functions the next is matched with. */
const [PHRASE, WINDOW] = [6, 24000];

/**
 * The LEB128 number at an offset, and the offset after it.
 * @type {(bytes: Buffer, at: number) => [number, number]}
 */
function number(bytes, at) {
  if (bytes[at] < 128) return [bytes[at], at + 1];
  const [high, end] = number(bytes, at + 1);
  return [high * 128 + bytes[at] - 128, end];
}

/** @type {(module: Buffer) => Buffer[]} */
function bodiesOf(module) {
  let [at, length] = [8, 0];
  for (; module[at] !== CODE_SECTION; at += length) [length, at] = number(module, at + 1);
  const [count, first] = number(module, number(module, at + 1)[1]);
  at = first;
  return Array.from({ length: count }, () => {
    [length, at] = number(module, at);
    return module.subarray(at, (at += length));
  });
}

/**
 * Takes next the function with the greatest share of its phrases in the window.
 * @type {(bodies: Buffer[]) => number[]}
 */
function order(bodies) {
  /** @type {Map<number, { users: number[], inWindow: number }>} */
  const known = new Map();
  const phrases = bodies.map((body, index) => {
    const keys = Array.from({ length: body.length - PHRASE + 1 }, (_, at) => body.readUIntLE(at, PHRASE));
    return [...new Set(keys)].map((key) => {
      const phrase = known.get(key) ?? { users: [], inWindow: 0 };
      known.set(key, phrase);
      phrase.users.push(index);
      return phrase;
    });
  });
  const [matched, left, taken] = [bodies.map(() => 0), new Set(bodies.keys()), []];
  let [oldest, bytes] = [0, 0];
  /** @type {(index: number, change: 1 | -1) => void} */
  const slide = (index, change) => {
    bytes += change * bodies[index].length;
    for (const phrase of phrases[index]) {
      if (!phrase.inWindow || !(phrase.inWindow + change)) for (const user of phrase.users) matched[user] += change;
      phrase.inWindow += change;
    }
  };
  // The constant keeps the tiniest functions from always winning.
  const share = (/** @type {number} */ index) => matched[index] / (phrases[index].length + 100);
  while (left.size) {
    const next = [...left].reduce((best, index) => (share(index) > share(best) ? index : best));
    left.delete(next);
    taken.push(next);
    slide(next, 1);
    while (bytes > WINDOW && oldest < taken.length - 1) slide(taken[oldest++], -1);
  }
  return taken;
}

const file = process.argv[2];
const bodies = bodiesOf(readFileSync(file));
const text = execFileSync("wasm-dis", [file], { encoding: "utf8", maxBuffer: Infinity });
// In the text a call goes by name, so a function can move.
const [head, ...functions] = text.slice(0, text.lastIndexOf("\n)")).split(/(?=\n \(func )/);
if (functions.length !== bodies.length) throw new Error(`${file}: its text has not one part for each function`);
console.log([head, ...order(bodies).map((index) => functions[index]), "\n)"].join(""));
