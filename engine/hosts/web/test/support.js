// What the tests share. DALSEGNO names the command.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const web = resolve(import.meta.dirname, "..");
export const demos = resolve(web, "../../../soundbanks");
export const scratch = mkdtempSync(join(tmpdir(), "dalsegno-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function dalsegno(...words) {
  return execFileSync(process.env.DALSEGNO ?? "dalsegno", words.map(String), { stdio: "pipe" });
}

export function buildDemo(name) {
  const bank = join(scratch, `${name}.dsb`);
  dalsegno("build", join(demos, name), "-o", bank);
  return bank;
}

/** The samples that the command gives for a timeline. */
export function rendered(bank, timeline, ...options) {
  const [file, wav] = [join(scratch, "game.timeline"), join(scratch, "game.wav")];
  writeFileSync(file, timeline);
  dalsegno("render", bank, "--timeline", file, "-o", wav, ...options);
  const bytes = readFileSync(wav);
  const start = bytes.indexOf("data") + 8;
  return new Float32Array(Uint8Array.from(bytes.subarray(start, start + bytes.readUInt32LE(start - 4))).buffer);
}

export function peak(samples) {
  return samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
}

/** Bit for bit, over all of `ours`, and not silent. */
export function assertSame(ours, theirs) {
  assert.ok(ours.length <= theirs.length && peak(ours) > 0.01, `${ours.length} of ${theirs.length}, at ${peak(ours)}`);
  const at = ours.findIndex((sample, at) => !Object.is(sample, theirs[at]));
  assert.equal(at, -1, `sample ${at} is ${ours[at]}, and not ${theirs[at]}`);
}

export function sine(hz, frames, rate = 48000) {
  return Int16Array.from({ length: frames }, (_, frame) => 12000 * Math.sin((2 * Math.PI * hz * frame) / rate));
}

export function wav(samples) {
  const words = new Uint32Array([0, 36 + samples.byteLength, 0, 0, 16, 0x10001, 48000, 96000, 0x100002, 0, 0]);
  words[10] = samples.byteLength;
  const header = Buffer.from(words.buffer);
  for (const [at, text] of Object.entries({ 0: "RIFF", 8: "WAVEfmt ", 36: "data" })) header.write(text, Number(at));
  return Buffer.concat([header, Buffer.from(samples.buffer)]);
}

/** Two bars of 4/4 at 120, with a note on each beat and the marker `middle` between them. */
function midi(key) {
  const text = (type, words) => [0, 0xff, type, words.length, ...Buffer.from(words)];
  const bar = Array(4).fill([0, 0x90, key, 100, 96, 0x80, key, 0]).flat();
  const track = [...text(3, "lead"), ...bar, ...text(6, "middle"), ...bar, 0, 0xff, 0x2f, 0];
  const header = [...Buffer.from("MThd"), 0, 0, 0, 6, 0, 0, 0, 1, 0, 96];
  return Buffer.from([...header, ...Buffer.from("MTrk"), 0, 0, 0, track.length, ...track]);
}

export const MARKUP = "<img src=x onerror=document.title=1>";

const PROJECT = `
[bank]
name = "test"

[registers]
mood = { values = { calm = 0, "très fort" = 100 }, doc = "${MARKUP}" }
speed = { local = true, default = 64 }
echo = { out = true }

[instruments.organ]
program = 19
playable = true

[sequences.main]
midi = "main.mid"
loop = true
script = "main.dsg"

[sequences.other]
midi = "other.mid"

[buses.music]
effects = [{ type = "bell", name = "presence", hz = 2000, gain = 1.0 }]

[buses.cave]
effects = [{ type = "reverb", preset = "cave" }]

[snapshots.muffled]
music = { lowpass = 500 }

[samples."bed.wav"]
codec = "vorbis"
stream = true

[sounds.bed]
samples = "bed.wav"
loop = true

[sounds.tone]
samples = "tone.wav"
polyphony = 8

[sounds."${MARKUP}"]
samples = "tone.wav"

[dialogue]
lines = "lines.csv"
audio = "{language}/{key}.wav"
languages = ["en", "fr"]
`;

/** A bank with something for every call. Its languages' banks lie beside it. */
export function buildTestBank() {
  const [folder, bank] = [join(scratch, "project"), join(scratch, "test.dsb")];
  const files = {
    "dalsegno.toml": PROJECT,
    "main.dsg": "when mood > 50 do set echo = 7\n",
    "main.mid": midi(60),
    "other.mid": midi(67),
    "tone.wav": wav(sine(750, 48000)),
    "bed.wav": wav(sine(220, 8 * 48000)),
    "lines.csv": `key,speaker,en,fr\nhello,Anna,Hello.,${MARKUP}\n`,
    "en/hello.wav": wav(sine(300, 24000)),
    "fr/hello.wav": wav(sine(400, 24000)),
  };
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  dalsegno("build", folder, "-o", bank);
  return bank;
}
