// The worklet's own file, in a stand-in for its scope, where its garbage can be weighed and its memory can run out.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { GCProfiler } from "node:v8";

import { Writer, read } from "../dist/wire.js";
import { buildTestBank, peak, web } from "./support.js";

const module = new WebAssembly.Module(readFileSync(`${web}/dist/dalsegno.wasm`));
const bank = readFileSync(buildTestBank());
let [Processor, posted, posts] = [undefined, undefined, 0];
Object.assign(globalThis, {
  currentFrame: 0,
  registerProcessor: (_, given) => (Processor = given),
  AudioWorkletProcessor: class {
    port = {
      postMessage(message) {
        posted = message;
        posts++;
      },
    };
  },
});
await import("../dist/worklet.js");

function open(...calls) {
  const [processor, writer] = [new Processor({ processorOptions: { module } }), new Writer()];
  calls.forEach((call, at) => writer.write(at + 1, call));
  processor.port.onmessage({ data: writer.take() });
  return processor;
}

const outputs = [[new Float32Array(128), new Float32Array(128)]];

test("`process` makes no garbage to speak of", (context) => {
  const processor = open(["create", {}, "stereo"], ["load", bank], ["start", "main"], ["play", 1, "bed"]);
  const run = (quanta) => {
    for (let quantum = 0; quantum < quanta; quantum++) {
      processor.process(outputs, outputs);
      globalThis.currentFrame += 128;
    }
  };
  run(8000);
  const [profiler, quanta, postsBefore] = [new GCProfiler(), 8000, posts];
  profiler.start();
  const before = process.memoryUsage().heapUsed;
  run(quanta);
  const grown = process.memoryUsage().heapUsed - before;
  const used = ({ heapStatistics }) => heapStatistics.usedHeapSize;
  const freed = profiler.stop().statistics.reduce((sum, it) => sum + used(it.beforeGC) - used(it.afterGC), 0);
  context.diagnostic(`${((grown + freed) / quanta).toFixed(2)} bytes a quantum`);
  // One small object in each report would be more.
  assert.ok((grown + freed) / quanta < 4);
  assert.equal(posts - postsBefore, quanta / 4);
  assert.ok(peak(outputs[0][0]) > 0.1 && read(posted).some(([kind]) => kind === "state"));
});

test("a module that runs out of memory says so, and falls silent", () => {
  const feeds = Array.from({ length: 70 }, (_, at) => ["loadFeed", `feed${at}`, {}, 48000, 2, 1 << 24]);
  const processor = open(["create", {}, "stereo"], ...feeds);
  assert.match(posted, /RuntimeError/);
  assert.equal(processor.process(outputs, outputs), false);
});
