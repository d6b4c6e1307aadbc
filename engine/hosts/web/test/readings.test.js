// What the engine tells, and what it refuses.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { OfflineEngine } from "../dist/index.js";
import { MARKUP, assertSame, buildTestBank, peak, sine } from "./support.js";

const bank = buildTestBank();
const near = (value, wanted, by) => assert.ok(Math.abs(value - wanted) <= by, `${value} is not near ${wanted}`);

async function open(config) {
  const [engine, events] = [await OfflineEngine.create(config), []];
  assert.equal(await engine.load(bank), "test");
  engine.on("any", (event) => events.push(event));
  return { engine, of: (kind) => events.filter((event) => event.kind === kind) };
}

test("a bank's names, and registers that the game and the score write", async () => {
  const { engine, of } = await open();
  const entry = (name) => engine.list("TEST").find((entry) => entry.name === name);
  assert.deepEqual([entry("mood").doc, entry("très fort").owner, entry("très fort").value], [MARKUP, "mood", 100]);
  assert.deepEqual(
    [entry("speed").local, entry("echo").out, entry("bed").looping, entry("bed").seconds],
    [true, true, true, 8],
  );
  engine.start("main");
  engine.set("mood", 500);
  assert.deepEqual([engine.get("Mood"), engine.get("echo")], [127, 0]);
  engine.render(4800);
  assert.deepEqual([engine.get("mood"), engine.get("echo")], [127, 7]);
  assert.deepEqual(
    of("register").map(({ name, value }) => [name, value]),
    [["echo", 7]],
  );
  await engine.unload("test");
  assert.deepEqual(engine.list(), []);
  assert.throws(() => engine.get("mood"), { kind: "unknownName" });
});

test("events wait until they are heard, and the clock and the song agree with them", async () => {
  const { engine, of } = await open();
  const early = [];
  const off = engine.on("beat", ({ frame }) => early.push(frame), { early: true });
  engine.reportNotes("lead");
  engine.setExtraLatency(0.25);
  engine.start("main");
  engine.render(30000);
  assert.deepEqual([early, of("beat").length], [[0, 24000], 1]);
  off();
  engine.render(108000 + engine.latency - 18000);
  assert.equal(early.length, 2);
  assert.deepEqual(
    of("beat").map(({ bar, beat }) => `${bar}:${beat}`),
    ["1:1", "1:2", "1:3", "1:4", "2:1"],
  );
  assert.deepEqual(
    of("marker").map(({ name, frame, player }) => [name, frame, player]),
    [["middle", 96000, "main"]],
  );
  assert.deepEqual(
    of("noteOn").map(({ key }) => key),
    [60, 60, 60, 60, 60],
  );
  assert.deepEqual(
    [engine.clock().heard, engine.clock().beat],
    [108000, { bar: 2, beat: 1, phase: 0.5, next: 120000 }],
  );
  const song = engine.song();
  assert.deepEqual(
    [song.sequence, song.bar, song.beat, song.tempo, engine.song("other")],
    ["main", 2, 1, 120, undefined],
  );
  near(song.count, 4.5, 0.001);
});

test("a sound's state is seen at once, and a restore brings it back", async () => {
  const { engine, of } = await open();
  const tone = engine.play("tone");
  assert.deepEqual([tone.state, tone.length], ["playing", 1]);
  engine.render(12800);
  near(tone.position, 12800 / 48000, 0.001);
  tone.pause();
  assert.deepEqual([tone.state, await engine.isPaused(tone), await engine.isPaused("music")], ["paused", true, false]);
  tone.resume();
  const pending = engine.save();
  engine.render(48000);
  assert.ok(tone.state === "ended" && of("soundEnd")[0].sound === tone);
  await engine.restore(await pending);
  engine.render(128);
  engine.render(1280);
  assert.equal(tone.state, "playing");

  const { engine: later } = await open();
  await later.restore(await pending);
  const again = later.sound(tone.id);
  assert.ok(peak(later.render(1280)) > 0.1 && again.state === "playing");
  assert.throws(() => later.stop(tone), /this engine's/);
  again.stop();
  later.render(4800);
  assert.equal(peak(later.render(1280)), 0);
});

test("a restore can keep the music playing", async () => {
  const { engine } = await open();
  const pending = engine.save();
  engine.render(128);
  engine.start("main");
  engine.render(48000);
  await engine.restore(await pending, { keep: ["music"] });
  engine.render(48000);
  near(engine.song().seconds, 2, 0.01);
});

test("a forecast holds until the game changes the music", async () => {
  const { engine } = await open();
  engine.start("main");
  const pending = engine.forecast(1.2);
  engine.render(128);
  const forecast = await pending;
  assert.deepEqual(
    forecast.events.filter(({ kind }) => kind === "noteOn").map(({ frame }) => frame),
    [0, 24000, 48000],
  );
  assert.deepEqual([forecast.end - forecast.start, forecast.stale], [57600, false]);
  engine.switch("other");
  engine.render(128);
  assert.ok(forecast.stale);
});

test("a feed plays what is written, and a tap, the meters and the log tell of it", async () => {
  const [engine, logged] = [await OfflineEngine.create(), []];
  engine.setLog((level, message) => logged.push(`${level}: ${message}`));
  await engine.load(bank);
  const [feed, tap] = [await engine.loadFeed("radio", { rate: 48000, capacity: 30000 }), engine.tap("sfx", 20000)];
  assert.deepEqual([feed.write(sine(750, 40000)), feed.fill, feed.write(sine(750, 9))], [30000, 30000, 0]);
  engine.measureLoudness();
  engine.play("radio");
  const out = engine.render(25600);
  near(feed.fill, 4400, 300);
  const copy = new Float32Array(2 * 30000);
  assert.deepEqual([tap.read(copy), tap.lost], [20000, 5600]);
  assertSame(out.subarray(2 * (5600 + engine.latency)), copy);
  const [bins, level] = [new Float32Array(512), peak(copy)];
  tap.spectrum(bins);
  near(bins[16], level, 0.001);
  near(bins[20], 0, 0.001);
  near(engine.meter("sfx").peak[1], level, 0.01);
  near(engine.loudness().truePeak, 20 * Math.log10(level), 0.2);
  assert.deepEqual([engine.stats().voices, feed.underruns], [1, 0]);
  engine.render(9600);
  assert.equal(feed.underruns, 1);
  assert.ok(logged.includes("info: the bank `test` is loaded"));
  feed.close();
  tap.close();
  assert.throws(() => feed.write(sine(750, 9)), /closed/);
});

test("subtitles come in the chosen language", async () => {
  const { engine, of } = await open();
  await engine.load(bank.replace(/dsb$/, "en.dsb"));
  engine.setLanguage("en", "fr");
  engine.play("hello");
  engine.render(4800);
  assert.deepEqual(
    of("subtitle").map(({ speaker, text, seconds }) => [speaker, text, seconds]),
    [["Anna", MARKUP, 0.5]],
  );
});

test("memory that grows between two renders changes no sample", async () => {
  const [{ engine: quiet }, { engine }] = [await open(), await open()];
  for (const each of [quiet, engine]) each.play("bed");
  assertSame(engine.render(999), quiet.render(999));
  await engine.loadSound("long", { samples: new Float32Array(4 << 20), rate: 48000 });
  assertSame(engine.render(999), quiet.render(999));
});

test("what is wrong is said, and the engine plays on", async () => {
  const { engine } = await open();
  const endless = {};
  endless.endless = endless;
  for (const [call, kind, message] of [
    [() => engine.play("tnoe"), "unknownName", "no sound named `tnoe` is loaded"],
    [() => engine.play(), "argument", "expected a name, but got undefined"],
    [() => engine.start("tone"), "unknownName", "no player named `tone` is loaded"],
    [() => engine.set("mood", "clam"), "unknownName", "the register `mood` has no value `clam`"],
    [() => engine.set("mood", NaN), "argument", "the register `mood` has no value `NaN`"],
    [() => engine.set("speed", 1), "argument", /local, so write it with `setLocal`/],
    [() => engine.play("tone", { volume: 1 }), "argument", "play: there is no option `volume`"],
    [() => engine.play("tone", { gain: "loud" }), "argument", "play: expected a number, but got `loud`"],
    [() => engine.play("tone", { pitch: 1000 }), "argument", /^play: .*1000/],
    [() => engine.play("tone", endless), "argument", /no such object/],
    [() => engine.start("main", "soon"), "argument", /expected now, beat, .* but got `soon`/],
    [() => engine.moveEmitter("car", [1, 2]), "argument", /expected \[x, y, z\]/],
    [() => engine.playNote("organ", 60.5, 1), "argument", /whole number/],
    [() => engine.on("beats", () => {}), "argument", /there is no event `beats`/],
    [() => engine.render(0.5), "argument", /whole number of frames/],
  ]) {
    assert.throws(call, { name: "DalsegnoError", kind, message });
  }
  const bytes = readFileSync(bank);
  await assert.rejects(engine.load(bytes.subarray(0, 999)), { kind: "bank" });
  await assert.rejects(engine.load("missing.dsb"), { kind: "io", message: /^missing.dsb: / });
  await assert.rejects(engine.load(new File(["<!DOCTYPE html>"], "a.dsb")), { message: /^a.dsb: this is a web page/ });
  await assert.rejects(engine.restore(bytes), { kind: "save" });
  await assert.rejects(engine.stopRecording(), { kind: "recording" });
  await assert.rejects(engine.forecast(61), { kind: "argument" });
  await assert.rejects(OfflineEngine.create({ voices: 0 }), { message: "`voices` is 0, but must be from 1 to 16384" });
  await assert.rejects(OfflineEngine.create({ vioces: 9 }), { message: "there is no option `vioces`" });
  await assert.rejects(OfflineEngine.create({ wasm: bank }), { kind: "file" });

  const tone = engine.play("tone");
  assert.ok(peak(engine.render(4800)) > 0.1);
  const save = engine.save();
  engine.close();
  await assert.rejects(save, { kind: "closed" });
  assert.throws(() => engine.render(1), { kind: "closed" });
  assert.equal(tone.state, "ended");
});
