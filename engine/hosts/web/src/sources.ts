/** Gets the bytes of a bank, a sound or the module. */

import { DalsegnoError, messageOf } from "./error.js";
import type { Source } from "./types.js";

interface Files {
  readFile(path: string | URL): Promise<Uint8Array>;
}

/** Asked for in this way, bundlers do not look for it. */
function nodeFiles(): Files | undefined {
  const { process } = globalThis as { process?: { getBuiltinModule?: (name: string) => Files } };
  return process?.getBuiltinModule?.("node:fs/promises");
}

async function bodyOf(response: Response): Promise<Uint8Array> {
  if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`.trim());
  return new Uint8Array(await response.arrayBuffer());
}

async function bytesOf(source: Source): Promise<Uint8Array> {
  if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  if (source instanceof Response) return bodyOf(source);
  // In Electron there are both, and a string is the page's own kind of address.
  const files = "document" in globalThis || /^(https?|data|blob):/i.test(String(source)) ? undefined : nodeFiles();
  return files ? files.readFile(source) : bodyOf(await fetch(source));
}

function nameOf(source: Source): string {
  if (typeof source === "string" || source instanceof URL) return String(source).replace(/^data:.*/s, "a data URL");
  return source instanceof Response ? source.url : source instanceof File ? source.name : "";
}

/** Gives the bytes to `use`. Any error begins with the source's name, and is of the `kind` given unless it has its own. */
export async function withBytes<T>(
  source: Source,
  use: (bytes: Uint8Array) => Promise<T>,
  kind: "io" | "file" = "io",
): Promise<T> {
  let bytes;
  try {
    bytes = await bytesOf(source);
    return await use(bytes);
  } catch (cause) {
    // Many servers answer with their front page for a file that they lack.
    const isPage = /^\s*<(!doctype|html)/i.test(new TextDecoder().decode(bytes?.subarray(0, 32)));
    const message = [nameOf(source), isPage ? "this is a web page; is the address right?" : messageOf(cause)];
    const own = cause instanceof DalsegnoError ? cause.kind : bytes ? kind : "io";
    throw new DalsegnoError(own, message.filter(Boolean).join(": "), { cause });
  }
}

let ownModule: Promise<WebAssembly.Module> | undefined;

/** The package's own is compiled once. It is not streamed, as that needs the server to know the type of a `.wasm` file. */
export function compile(wasm: Source | undefined): Promise<WebAssembly.Module> {
  const from = (source: Source) => withBytes(source, (bytes) => WebAssembly.compile(bytes as BufferSource), "file");
  if (wasm) return from(wasm);
  ownModule ??= from(new URL("./dalsegno.wasm", import.meta.url)).catch((error: unknown) => {
    ownModule = undefined;
    throw error;
  });
  return ownModule;
}
