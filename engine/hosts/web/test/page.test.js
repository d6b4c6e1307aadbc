// The composer's page. SCREENSHOTS may name a folder for pictures of it.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { launch, newPage, serve } from "./browser.js";
import { MARKUP, buildDemo, buildTestBank, scratch, web } from "./support.js";

const bank = buildTestBank();
["jungle", "airfield"].forEach(buildDemo);
cpSync(`${web}/dist`, scratch, { recursive: true });
writeFileSync(join(scratch, "banks.json"), '["jungle.dsb", "airfield.dsb"]');
const [browser, withDemos, bare] = [await launch(), await serve(scratch), await serve(`${web}/dist`)];

const photograph = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
const key = (page, name) => page.getByRole("button", { name, exact: true });
const sounding = (page) => page.waitForFunction(() => document.getElementById("meter").value > -50);

async function drop(page, name, bytes) {
  await page.evaluate(
    ([name, base64]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, bytes.toString("base64")],
  );
}

test("on a phone, the demos fit the screen and answer to a finger", async () => {
  const phone = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, colorScheme: "dark" };
  const { page, errors } = await newPage(browser, phone);
  await page.goto(`${withDemos}#airfield`);
  await key(page, "countryside").tap();
  await sounding(page);
  await key(page, "main").first().tap();
  await page.locator("#lamps .lit").waitFor();
  await photograph(page, "phone");
  const misfits = await page.evaluate(() =>
    [...document.querySelectorAll("button, select, input[type=range]")]
      .map((control) => control.getBoundingClientRect())
      .filter(({ left, right, width, height }) => left < 0 || right > 360 || Math.min(width, height) < 44),
  );
  assert.deepEqual([misfits, await page.evaluate(() => document.documentElement.scrollWidth)], [[], 360]);

  await page.getByLabel("Bank", { exact: true }).selectOption("jungle");
  await key(page, "river").first().tap();
  await page.locator(".reading", { hasText: "river" }).waitFor();
  await key(page, "main").first().tap();
  await page.locator("#lamps .lit").waitFor();
  await page.setViewportSize({ width: 1280, height: 800 });
  await page.emulateMedia({ colorScheme: "light" });
  await photograph(page, "desktop");
  assert.deepEqual([errors, await page.getByRole("alert").count()], [[], 0]);
  await page.close();
});

test("a dropped bank is played by keyboard, and its names stay text", async () => {
  const { page, errors } = await newPage(browser);
  const tabTo = async (control) => {
    for (let tabs = 0; !(await control.evaluate((node) => node === document.activeElement)); tabs++) {
      assert.ok(tabs < 40);
      await page.keyboard.press("Tab");
    }
  };
  await page.goto(bare);
  await photograph(page, "empty");
  await drop(page, `${MARKUP}.dsb`, Buffer.from("not a bank"));
  assert.ok((await page.getByRole("alert").textContent()).startsWith(`${MARKUP}.dsb: `));

  await drop(page, "test.dsb", readFileSync(bank));
  await tabTo(key(page, "main").first());
  await page.keyboard.press("Space");
  await page
    .getByText("1:2 · 120 bpm · main")
    .or(page.getByText(/^2:\d · 120 bpm/))
    .waitFor();
  await tabTo(page.getByRole("slider", { name: "mood" }));
  await page.keyboard.press("End");
  await page.waitForFunction(() => document.querySelector("section meter").value === 7);
  await tabTo(key(page, "très fort"));
  await page.keyboard.press("Enter");
  await page.locator('[aria-valuetext="très fort (100)"]').waitFor();
  await tabTo(key(page, "bed"));
  await page.keyboard.press("Enter");
  await page.locator(".pad .lit").waitFor();

  // The same file again, as after a rebuild.
  const old = await key(page, "bed").elementHandle();
  await drop(page, "test.dsb", readFileSync(bank));
  await page.waitForFunction((node) => !node.isConnected, old);
  await page.locator('[aria-valuetext="très fort (100)"]').waitFor();
  await page.locator(".pad .lit").waitFor();
  await key(page, "Stop bed").press("Enter");
  await page.locator(".pad .lit").waitFor({ state: "detached" });

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), key(page, "Open…").press("Enter")]);
  await chooser.setFiles([bank.replace(/dsb$/, "fr.dsb"), bank]);
  await page.getByText("Press a player").waitFor();
  await key(page, "hello").press("Enter");
  await page.getByText(`Anna: ${MARKUP}`).waitFor();
  await photograph(page, "test");
  assert.deepEqual(
    [await key(page, MARKUP).count(), await page.locator("img").count(), await page.title()],
    [1, 0, "test"],
  );
  assert.deepEqual([errors, await page.getByRole("alert").count()], [[], 0]);
});
