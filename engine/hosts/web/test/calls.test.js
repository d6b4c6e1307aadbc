// Each call gives the samples of the timeline's line that means the same.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { OfflineEngine } from "../dist/index.js";
import { assertSame, buildTestBank, rendered, scratch, sine, wav } from "./support.js";

const bank = buildTestBank();
const french = bank.replace(/dsb$/, "fr.dsb");
const STEP = 128 * 50;

const held = {};
const CALLS = [
  ["start main", (e) => e.start("MAIN")],
  ["set mood 100", (e) => e.set("mood", "très fort".normalize("NFD"))],
  ["set mood 20.5", (e) => e.set("mood", 20.5)],
  ["play bed as bed", (e) => (held.bed = e.play("bed"))],
  ["sound bed pitch 3 over 100 ms", () => held.bed.control("pitch", 3, 0.1)],
  ["sound bed gain -6 over 1/2 beat", () => held.bed.control("gain", -6, { beats: 0.5 })],
  ["sound bed pan 0.5", () => held.bed.control("pan", 0.5)],
  ["sound bed lowpass 300", () => held.bed.control("lowpass", 300)],
  ["set bed.speed 9", () => held.bed.set("speed", 9)],
  ["seek bed 3 s", () => held.bed.seek(3)],
  ["pause bed", () => held.bed.pause()],
  ["resume bed", () => held.bed.resume()],
  ["stop bed fade 200 ms", () => held.bed.stop(0.2)],
  [
    "play tone gain -3 pitch 2 pan -0.5 lowpass 900 from 100 ms fade 50 ms once next beat with speed 3",
    (e) => {
      const timing = { from: 0.1, fade: 0.05, loop: false, next: "beat" };
      e.play("tone", { gain: -3, pitch: 2, pan: -0.5, lowpass: 900, ...timing, with: { speed: 3 } });
    },
  ],
  ["move car 3 1 -2 velocity 20 0 0", (e) => e.moveEmitter("car", { x: 3, y: 1, z: -2 }, new Float32Array([20, 0, 0]))],
  ["play tone on car loop", (e) => e.play("tone", { emitter: "car", loop: true })],
  ["aim car 0 0 1", (e) => e.aimEmitter("car", [0, 0, 1])],
  ["occlude car 0.5", (e) => e.occlude("car", 0.5)],
  ["send car cave -6", (e) => e.send("car", "cave", -6)],
  ["listener 1 0 0 forward 1 0 0 up 0 1 0", (e) => e.moveListener([1, 0, 0], [1, 0, 0], [0, 1, 0])],
  [
    "listener 2 3 0 0 velocity 0 0 9 forward 0 0 1 up 0 1 0 from 3 1 -1",
    (e) => e.moveListener([3, 0, 0], [0, 0, 1], [0, 1, 0], { number: 2, velocity: [0, 0, 9], focus: [3, 1, -1] }),
  ],
  ["listener 2 off", (e) => e.removeListener(2)],
  ["speakers headphones", (e) => e.setSpeakers("headphones")],
  ["remove car", (e) => e.removeEmitter("car")],
  ["bus music gain -4 over 100 ms", (e) => e.setBus("music", "gain", -4, 0.1)],
  ["bus music lowpass 5000", (e) => e.setBus("music", "lowpass", 5000)],
  ["bus music reverb 0.5", (e) => e.setBus("music", "reverb", 0.5)],
  ["bus music chorus 0.25", (e) => e.setBus("music", "chorus", 0.25)],
  ["bus music presence.gain 9", (e) => e.setBus("music", "presence.gain", 9)],
  ["snapshot muffled over 1/4 bar", (e) => e.snapshot("muffled", { bars: 0.25 })],
  ["release muffled", (e) => e.release("muffled")],
  ["note organ 64 90 for 100 ms", (e) => e.playNote("organ", 64, 90, 0.1)],
  ["silence main lead", (e) => e.silence("main", "lead")],
  ["unsilence main lead", (e) => e.silence("main", "lead", false)],
  ["goto middle", (e) => e.goto("main", "middle")],
  ["seek main 3 beats", (e) => e.seek("main", { beats: 3 })],
  [
    "switch other on 2 beats fade out 300 ms fade in 100 ms at middle in main",
    (e) => e.switch("other", { on: { beats: 2 }, fadeOut: 0.3, fadeIn: 0.1, at: { label: "middle" }, player: "main" }),
  ],
  [`load ${french}`, (e) => e.load(french)],
  ["language fr text en", (e) => e.setLanguage("fr", "en")],
  ["play hello", (e) => e.play("hello")],
  [
    "load sound beep beep.wav bus voice loop",
    (e) => e.loadSound("beep", { samples: sine(900, 999), rate: 48000 }, { bus: "voice", loop: true }),
  ],
  ["play beep", (e) => e.play("beep")],
  ["unload beep", (e) => e.unload("beep")],
  ["switch main on now fade 100 ms at same", (e) => e.switch("main", { on: "now", fade: 0.1, at: "same" })],
  ["start other on beat", (e) => e.start("other", "beat")],
  ["call other", (e) => e.call("main", "other")],
  ["pause music", (e) => e.pause("music")],
  ["resume music", (e) => e.resume("music")],
  ["stop main fade 100 ms", (e) => e.stop("main", 0.1)],
];

test("every call does what its line does", async () => {
  writeFileSync(join(scratch, "beep.wav"), wav(sine(900, 999)));
  const engine = await OfflineEngine.create({ seed: 3 });
  const errors = [];
  engine.on("error", (event) => errors.push(event.reason));
  await engine.load(bank);
  engine.record();
  const samples = new Float32Array(2 * STEP * CALLS.length);
  for (const [step, [, call]] of CALLS.entries()) {
    await call(engine);
    engine.render(samples.subarray(2 * STEP * step, 2 * STEP * (step + 1)));
  }
  assert.deepEqual(errors, []);
  const [ours, timeline] = [samples.subarray(2 * engine.latency), CALLS.map(([line], at) => `${at * STEP}f ${line}`)];
  assertSame(ours, rendered(bank, timeline.join("\n"), "--seed", 3, "--seconds", 8));

  // These leave no mark on this bank's sound.
  const recording = (await engine.takeRecording()) + (await engine.stopRecording());
  for (const line of ["set mood 20.5", ".speed 9", ".speed 3", "aim car 0 0 1", "occlude car 0.5"]) {
    assert.ok(recording.includes(line), line);
  }
});

for (const [config, lines] of [
  [{ quality: "cubic", rate: 44100 }, ["quality cubic", "rate 44100"]],
  [{ quality: "linear", dry: true }, ["quality linear", "effects off"]],
  [{ quality: "spu", axes: "left", unit: 0.5 }, ["quality spu", "axes left", "unit 0.5"]],
  [{ speakers: "7.1", voices: 64 }, ["speakers 7.1", "voices 64"]],
]) {
  test(`the samples with ${lines.join(" and ")}`, async () => {
    const engine = await OfflineEngine.create(config);
    await engine.load(readFileSync(bank));
    // These reach each length of the sinc, and both ways in which the others read.
    const pitches = [-30, -1, 5, 12.5, 20, 31, 40];
    engine.start("main");
    engine.moveEmitter("car", [3, 0, 4]);
    for (const pitch of pitches) engine.play("tone", { pitch, gain: -12, emitter: "car" });
    const plays = pitches.map((pitch) => `0 play tone on car pitch ${pitch} gain -12`);
    const timeline = [...lines.map((line) => `engine ${line}`), "0 start main", "0 move car 3 0 4", ...plays];
    const ours = engine.render(30000).subarray(engine.channels * engine.latency);
    assertSame(ours, rendered(bank, timeline.join("\n"), "--seconds", 1));
  });
}

test("a batch lands on its frame or its beat, and its sound can be stopped before then", async () => {
  const engine = await OfflineEngine.create();
  await engine.load(bank);
  engine.start("main");
  const [batch, place] = [engine.batch(), [1, 0, 0]];
  batch.moveEmitter("car", place);
  const first = batch.play("tone", { emitter: "car" });
  batch.control(first, "pitch", 7);
  place[0] = -9;
  assert.equal(first.state, "waiting");
  batch.submitAt(1001);
  const cancelled = batch.play("bed");
  batch.submitAt(2000);
  cancelled.stop();
  batch.play("tone", { pitch: -5 });
  batch.submitOn("main", 1);
  assert.deepEqual([first.state, cancelled.state], ["waiting", "ended"]);
  const timeline = `0 start main
    1001f move car 1 0 0\n1001f play tone as first on car\n1001f sound first pitch 7
    0 on main beat 1 play tone pitch -5`;
  assertSame(engine.render(40000).subarray(2 * engine.latency), rendered(bank, timeline, "--seconds", 1));
});
