/** The composer's page: it opens banks that are dropped, picked, or listed in `banks.json` beside it. */

import { Engine } from "../src/index.js";
import { messageOf } from "../src/error.js";
import { Desk } from "./desk.js";
import { byId } from "./dom.js";
import type { Widget } from "./dom.js";
import { Transport } from "./transport.js";

type Bank = File | string;

interface Session {
  engine: Engine;
  desk: Desk;
  transport: Transport;
  /** The names of its files. */
  key: string;
  columns: Widget[];
}

const [banks, files] = [byId<HTMLSelectElement>("banks"), byId<HTMLInputElement>("files")];
let context: AudioContext | undefined;
let session: Session | undefined;
/** Each opening waits for the one before, so that the last choice is the one that stays. */
let opening = Promise.resolve();

function complain(message: string): void {
  byId("trouble").textContent = message;
}

function nameOf(bank: Bank): string {
  return typeof bank === "string" ? bank : bank.name;
}

/** Files of the same names are loaded over those that are playing, and the music keeps its place. */
async function open(chosen: Bank[]): Promise<void> {
  // The shortest is the main bank, which those of its languages need.
  const sorted = chosen.toSorted((a, b) => nameOf(a).length - nameOf(b).length);
  const key = sorted.map(nameOf).join("/");
  const kept = session?.key === key ? session : undefined;
  // With no AudioWorklet the engine says why, and a context would be of no use.
  if (window.isSecureContext) context ??= new AudioContext();
  const engine = kept?.engine ?? (await Engine.create({ context }));
  const names = [];
  try {
    for (const bank of sorted) names.push(await engine.load(bank));
  } catch (error) {
    if (!kept) engine.close();
    throw error;
  }
  if (!kept) {
    session?.engine.close();
    engine.on("error", ({ source, reason }) => complain(source ? `${source}: ${reason}` : reason));
  }
  const [main = "", second = ""] = sorted.map((bank) => nameOf(bank).replace(/\.dsb$/i, ""));
  if (second.startsWith(`${main}.`)) engine.setLanguage(second.slice(main.length + 1));

  const { desk, transport } = kept ?? { desk: new Desk(engine), transport: new Transport(engine) };
  session = { engine, desk, transport, key, columns: desk.columns() };
  byId("desk").replaceChildren(...session.columns.map(({ node }) => node));
  byId("title").textContent = document.title = names[0] ?? "";
  banks.value = typeof chosen[0] === "string" ? JSON.stringify(chosen) : "";
}

function choose(chosen: Bank[]): void {
  if (chosen.length === 0) return;
  complain("");
  opening = opening
    .then(() => {
      document.body.ariaBusy = "true";
      return open(chosen);
    })
    .catch((error: unknown) => complain(messageOf(error)))
    .finally(() => (document.body.ariaBusy = "false"));
}

/** Each item of `banks.json` is a file, or a list of those that go together. `#NAME` in the address picks one. */
async function offerBanks(): Promise<void> {
  const response = await fetch("banks.json");
  const items = ((await response.json()) as (string | string[])[]).map((item) => [item].flat());
  const label = (item: string[]) => (item[0] ?? "").replace(/^.*\/|\.dsb$/gi, "");
  banks.append(...items.map((item) => new Option(label(item), JSON.stringify(item))));
  banks.hidden = items.length < 2;
  banks.onchange = () => choose(JSON.parse(banks.value) as string[]);
  choose(items.find((item) => `#${encodeURIComponent(label(item))}` === location.hash) ?? items[0] ?? []);
}

function draw(): void {
  requestAnimationFrame(draw);
  // While a bank is being replaced, the sliders may be for registers that are gone.
  if (!session || document.body.ariaBusy === "true") return;
  session.transport.update(session.desk.leader);
  for (const column of session.columns) column.update();
}

byId("open").onclick = () => files.click();
files.onchange = () => {
  choose([...(files.files ?? [])]);
  // The same file may be picked again once it has been rebuilt.
  files.value = "";
};
window.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
window.ondragleave = () => document.body.classList.remove("dropping");
window.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  choose([...(event.dataTransfer?.files ?? [])]);
};
window.addEventListener("error", ({ message }) => complain(message));

offerBanks().catch((error: unknown) => complain(`banks.json: ${messageOf(error)}`));
draw();
