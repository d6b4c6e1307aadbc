// @ts-check
// A game as the manual begins one. The test checks it against the package's types, and then drives it.
import * as dalsegno from "dalsegno";

const engine = await dalsegno.Engine.create({ rate: 48000 });
engine.record();
await engine.load("test.dsb");
engine.start("main");
engine.set("mood", "calm");
const bed = engine.play("bed", { fade: { beats: 1 } });
bed.control("pitch", 2);

/** @type {{ frame: number, heard: number, said: string, shown: string }[]} */
const beats = [];
engine.on("beat", ({ frame, bar, beat }) => {
  beats.push({
    frame,
    heard: engine.clock().heard,
    said: `${bar}:${beat}`,
    shown: `${engine.song()?.bar}:${engine.song()?.beat}`,
  });
});

Object.assign(window, { dalsegno, engine, bed, beats });
await import("./capture.js").then(({ capture }) => capture(engine));
// Time enough for a context that is not held back to start.
await new Promise((later) => setTimeout(later, 500));
console.log(`ready: ${engine.context.state} at ${engine.clock().rendered}, ${bed.state}`);
