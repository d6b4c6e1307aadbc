// Keeps what an engine's node puts out, in `window.captured`, as the context's frames with their samples.
const CODE = `registerProcessor("capture", class extends AudioWorkletProcessor {
  process([input]) {
    if (input.length) this.port.postMessage([currentFrame, ...input]);
    return true;
  }
});`;

export async function capture({ context, node }) {
  await context.audioWorklet.addModule(URL.createObjectURL(new Blob([CODE], { type: "text/javascript" })));
  const recorder = new AudioWorkletNode(context, "capture");
  window.captured = [];
  recorder.port.onmessage = ({ data }) => window.captured.push(data);
  node.connect(recorder).connect(context.destination);
}
