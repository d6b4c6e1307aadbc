// The packed package, in a fresh Vite project, in Chromium. PACKAGE names the tarball.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { launch, newPage, serve } from "./browser.js";
import { assertSame, buildDemo, buildTestBank, rendered, scratch, sine, wav, web } from "./support.js";

const game = join(scratch, "game");
const run = (...words) => execFileSync(words[0], words.slice(1), { cwd: game, stdio: ["ignore", 2, 2] });
const banks = { test: buildTestBank(), jungle: buildDemo("jungle"), airfield: buildDemo("airfield") };
cpSync(`${web}/test/game`, game, { recursive: true });
for (const [name, bank] of Object.entries(banks)) cpSync(bank, join(game, "public", `${name}.dsb`));
writeFileSync(join(game, "public", "beep.wav"), wav(sine(900, 4800)));
writeFileSync(join(game, "package.json"), '{ "type": "module" }');
run("npm", "install", "--silent", "vite@8", process.env.PACKAGE);
run(`${web}/node_modules/.bin/tsc`, "--noEmit", "--allowJs", "--strict", "--module", "nodenext", "main.js");
run("npx", "vite", "build", "--base", "./", "--logLevel", "warn");
const [browser, built] = [await launch(), await serve(join(game, "dist"))];

/** Until the game has spoken nothing is evaluated, as that would count as a click. */
async function begin(address) {
  const { page, errors } = await newPage(browser);
  const ready = page.waitForEvent("console", (message) => message.text().startsWith("ready"));
  await page.goto(address, { waitUntil: "commit" });
  assert.equal((await ready).text(), "ready: suspended at 0, playing");
  await page.mouse.click(20, 20);
  await page.waitForFunction(() => window.beats.length >= 2);
  return { page, errors };
}

const floats = (base64) => new Float32Array(Uint8Array.from(Buffer.from(base64, "base64")).buffer);
const { page, errors } = await begin(built);
await page.evaluate(() => {
  window.pack = (planes, from) => {
    const samples = Float32Array.from(
      { length: 2 * (planes[0].length - from) },
      (_, at) => planes[at % 2][from + (at >> 1)],
    );
    return new Uint8Array(samples.buffer).toBase64();
  };
  window.next = (kind) => new Promise((told) => window.engine.on(kind, told));
});

test("in real time, a stream plays on while the page is stuck, and the recording replays bit for bit", async () => {
  const { timeline, heard, starved, isolated } = await page.evaluate(async () => {
    const { engine, captured, next, pack } = window;
    let starved = 0;
    engine.on("starved", () => starved++);
    // Longer than all the pages that are read ahead.
    for (const until = performance.now() + 1500; performance.now() < until;);
    engine.play("tone", { next: "beat" });
    await next("soundEnd");
    const quanta = captured.slice();
    await next("beat");
    const planes = [1, 2].map((side) => quanta.flatMap((quantum) => [...quantum[side]]));
    const from = Math.round(engine.timeOf(0) * 48000) - quanta[0][0];
    return {
      timeline: await engine.stopRecording(),
      heard: pack(planes, from),
      starved,
      isolated: crossOriginIsolated,
    };
  });
  assert.deepEqual([starved, isolated], [0, false]);
  assert.ok(floats(heard).length > 2 * 48000);
  assertSame(floats(heard), rendered(banks.test, timeline));
});

test("beats come when they are heard, and the song is then on them", async () => {
  const { beats, lead } = await page.evaluate(async () => {
    const { engine, beats } = window;
    engine.setExtraLatency(0.5);
    const lead = await new Promise((told) =>
      engine.on("beat", ({ frame }) => told(frame - engine.clock().heard), { early: true }),
    );
    for (const count = beats.length + 2; beats.length < count;) await window.next("beat");
    engine.setExtraLatency(0);
    return { beats, lead };
  });
  assert.ok(lead > 0);
  assert.deepEqual(
    beats.map(({ frame }) => frame),
    beats.map((_, at) => 24000 * at),
  );
  assert.ok(beats.every(({ frame, heard }) => heard >= frame));
  const prompt = beats.filter(({ frame, heard }) => heard < frame + 20000);
  assert.ok(prompt.length > 0);
  assert.deepEqual(
    prompt.map(({ shown }) => shown),
    prompt.map(({ said }) => said),
  );
});

test("a save is restored, with its registers and its sounds", async () => {
  const seen = await page.evaluate(async () => {
    const { engine, bed, next } = window;
    engine.set("mood", 9);
    const save = await engine.save();
    engine.set("mood", 99);
    bed.stop();
    while (bed.state !== "ended") await next("beat");
    const before = [engine.get("mood"), bed.state];
    await engine.restore(save);
    while (engine.get("mood") !== 9 || bed.state === "ended") await next("beat");
    return [...before, engine.get("mood"), bed.state];
  });
  assert.deepEqual(seen, [99, "ended", 9, "playing"]);
});

test("the browser decodes a sound, and refusals say what is wrong", async () => {
  const said = await page.evaluate(async () => {
    const { engine, next } = window;
    await engine.loadSound("beep", "beep.wav");
    const refused = engine.play("beep", { pan: 7 });
    const { name, reason } = await next("error");
    await engine.flush();
    const why = (promise) => promise.catch(({ kind, message }) => `${kind}: ${message}`);
    const failures = [await why(engine.load("missing.dsb")), await why(engine.loadSound("noise", "test.dsb"))];
    return { name, reason, failures, state: refused.state, length: engine.play("beep").length };
  });
  assert.deepEqual([said.name, said.state, said.length], ["play", "ended", 0.1]);
  assert.match(said.reason, /^play: .*7/);
  assert.equal(said.failures[0], "io: missing.dsb: the server answered 404 Not Found");
  assert.match(said.failures[1], /^file: test.dsb: /);
});

for (const [demo, sound] of [
  ["jungle", "hit"],
  ["airfield", "countryside"],
]) {
  test(`an OfflineAudioContext gives the samples of \`dalsegno render\`: ${demo}`, async () => {
    const { heard, beats } = await page.evaluate(
      async ([demo, sound]) => {
        const context = new OfflineAudioContext(2, 5 * 48000, 48000);
        const engine = await window.dalsegno.Engine.create({ context });
        let beats = 0;
        engine.on("beat", () => beats++);
        await engine.load(`${demo}.dsb`);
        engine.start("main");
        const batch = engine.batch();
        batch.play(sound);
        batch.submitAt(50001);
        await engine.flush();
        const buffer = await context.startRendering();
        return { heard: window.pack([buffer.getChannelData(0), buffer.getChannelData(1)], engine.latency), beats };
      },
      [demo, sound],
    );
    assertSame(floats(heard), rendered(banks[demo], `0 start main\n50001f play ${sound}`, "--seconds", 5));
    assert.ok(beats > 0);
  });
}

test("closing the engine closes its context, and nothing was thrown", async () => {
  await page.evaluate(() => window.engine.close());
  await page.waitForFunction(() => window.engine.context.state === "closed");
  assert.deepEqual(errors, []);
});

test("it runs under Vite's development server too", async (context) => {
  const { createServer } = await import(pathToFileURL(join(game, "node_modules/vite/dist/node/index.js")));
  const server = await createServer({ root: game, logLevel: "warn", server: { host: "127.0.0.1" } });
  context.after(() => server.close());
  await server.listen();
  const { page, errors } = await begin(server.resolvedUrls.local[0]);
  await page.close();
  assert.deepEqual(errors, []);
});
