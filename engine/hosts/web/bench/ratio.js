// Times the module in Node.js against the C library, on the same work: node bench/ratio.js LIBRARY_FOLDER [WASM]
// DALSEGNO names the command that builds the banks. Each time is the least CPU time of five runs, taken in turn.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import { OfflineEngine } from "../dist/index.js";

const BLOCK = 4096;
const [library, wasm] = process.argv.slice(2).map((path) => resolve(path));
if (!library) throw new Error("name the folder that holds libdalsegno.so");
const root = resolve(import.meta.dirname, "../../../..");
const scratch = mkdtempSync(join(tmpdir(), "dalsegno-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const run = (...words) => execFileSync(words[0], words.slice(1), { encoding: "utf8", cwd: scratch, stdio: "pipe" });

const link = [`-L${library}`, "-ldalsegno", `-Wl,-rpath,${library}`];
run("cc", "-O2", `-I${root}/engine/capi/include`, `${import.meta.dirname}/native.c`, ...link, "-o", "native");
cpSync(`${root}/soundbanks/airfield/engine`, scratch, { recursive: true });
const sound = 'samples = ["idle.wav", "cruise.wav", "roar.wav"]\nloop = true\npolyphony = 256\ngain = -36.0';
writeFileSync(join(scratch, "dalsegno.toml"), `[bank]\nname = "loops"\nvoices = 256\n[sounds.loop]\n${sound}\n`);
const build = (project, name) => run(process.env.DALSEGNO ?? "dalsegno", "build", project, "-o", `${name}.dsb`);
build(".", "loops");
for (const demo of ["jungle", "circuit", "duel"]) build(`${root}/soundbanks/${demo}`, demo);

async function inNode(bank, quality, voices, frames) {
  const engine = await OfflineEngine.create({ quality, wasm });
  await engine.load(join(scratch, bank));
  if (voices === 0) engine.start("main");
  for (let voice = 0; voice < voices; voice++) {
    engine.play("loop", { pitch: (voice - 128) / 16, pan: ((voice % 16) - 8) / 8 });
  }
  const [samples, begun] = [new Float32Array(2 * BLOCK), process.cpuUsage()];
  for (let frame = 0; frame < frames; frame += BLOCK) engine.render(samples);
  const { user, system } = process.cpuUsage(begun);
  if (engine.stats().voices < voices) throw new Error(`only ${engine.stats().voices} voices are mixed`);
  return [(user + system) / 1e6, new Uint32Array(samples.buffer).reduce((hash, bits) => (hash * 31 + bits) >>> 0, 0)];
}

const WORK = [
  ["256 loops, sinc", "loops.dsb", "sinc", 256, 4],
  ["256 loops, cubic", "loops.dsb", "cubic", 256, 4],
  ["jungle", "jungle.dsb", "sinc", 0, 40],
  ["circuit", "circuit.dsb", "sinc", 0, 40],
  ["duel", "duel.dsb", "sinc", 0, 40],
];
console.log("Percent of one core".padEnd(19), "native", "  SSE2", "  wasm", " wasm/native", "wasm/SSE2");
for (const [name, bank, quality, voices, seconds] of WORK) {
  const work = [bank, quality, voices, 48000 * seconds];
  let least = [Infinity, Infinity, Infinity];
  for (let round = 0; round < 5; round++) {
    const inC = (unit) =>
      run("./native", ...work, unit)
        .split(" ")
        .map(Number);
    const runs = [inC("best"), inC("baseline"), await inNode(...work)];
    if (runs[0][1] !== runs[2][1]) throw new Error(`${name}: the samples differ; is the library of this version?`);
    least = least.map((share, at) => Math.min(share, (100 * runs[at][0]) / seconds));
  }
  const figures = [...least, least[2] / least[0], least[2] / least[1]];
  console.log(name.padEnd(19), ...figures.map((figure, at) => figure.toFixed(2).padStart([6, 6, 6, 12, 9][at])));
}
