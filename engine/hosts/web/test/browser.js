// Chromium, and a static server that knows nothing of WebAssembly and sets no other header.
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";

export async function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const args = ["--autoplay-policy=document-user-activation-required", "--disable-audio-output", "--disable-gpu"];
  const offline = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  const browser = await chromium.launch({ executablePath, args: [...args, ...offline] });
  after(() => browser.close());
  return browser;
}

/** Serves a folder below `/some/where/`, as itch.io would, and gives that address. */
export async function serve(folder) {
  const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
  const server = createServer(({ url }, response) => {
    const file = new URL(url, "http://localhost").pathname.replace("/some/where/", "").replace(/^$/, "index.html");
    readFile(join(folder, file)).then(
      (bytes) =>
        response.writeHead(200, { "content-type": types[extname(file)] ?? "application/octet-stream" }).end(bytes),
      () => response.writeHead(404).end(),
    );
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/some/where/`;
}

/** A page, with the errors that nothing in it has caught. */
export async function newPage(browser, options) {
  const [page, errors] = [await browser.newPage(options), []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.setDefaultTimeout(90_000);
  return { page, errors };
}
