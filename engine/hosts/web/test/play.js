// engine/capi/tests/cross/play.c, call for call, so that .ci/host/web can compare their samples and saves.
import { readFileSync, writeFileSync } from "node:fs";

import { OfflineEngine } from "../dist/index.js";

const [speakers, name, earlier] = process.argv.slice(2);
const engine = await OfflineEngine.create({ speakers, seed: 7 });
await engine.load(readFileSync(0, "utf8").trim());
const namesOf = (wanted) =>
  engine
    .list()
    .filter(wanted)
    .slice(0, 32)
    .map((entry) => entry.name);
const registers = namesOf(({ kind, local, out }) => kind === "register" && !local && !out);
const sounds = namesOf(({ kind }) => kind === "sound");
const heard = [];

function playSteps(from, to) {
  for (let step = from; step < to; step++) {
    const [emitter, velocity] = [step % 2 ? "near" : "far", [4, 0, -12]];
    const value = step % 5 === 4 ? (step * 37) % 128 : (step + 1) % 4;
    if (registers.length) engine.set(registers[step % registers.length], value);
    engine.moveEmitter(emitter, [(step % 7) - 3, 0.5, step % 2 ? -2 : 9], velocity);
    engine.aimEmitter(emitter, velocity);
    engine.occlude(emitter, (step % 3) / 4);
    if (sounds.length) engine.play(sounds[step % sounds.length], { emitter: step % 3 ? emitter : undefined });
    heard.push(Buffer.from(engine.render(12000).buffer));
  }
}

async function saveAt(step) {
  const save = engine.save();
  playSteps(step, step + 1);
  writeFileSync(`${name}.save`, await save);
}

if (earlier) {
  await engine.restore(readFileSync(earlier));
  playSteps(10, 13);
  await saveAt(13);
} else {
  engine.start("main");
  playSteps(0, 10);
  await saveAt(10);
  playSteps(11, 14);
  await engine.restore(readFileSync(`${name}.save`));
  playSteps(14, 18);
}
writeFileSync(`${name}.f32`, Buffer.concat(heard));
