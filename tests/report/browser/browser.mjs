// Draws scenarios with `gas report`, and opens the pages.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const folder = mkdtempSync(join(tmpdir(), "gas-report-"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
let pages = 0;

export function gas(expectedStatus, ...args) {
  const { status, stderr, error } = spawnSync(process.env.GAS, args, { encoding: "utf8" });
  if (status !== expectedStatus) throw error ?? new Error(`gas ${args.join(" ")} exited with ${status}:\n${stderr}`);
}

export function write(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Gives the page, and a list that gathers its errors, its dialogs and all that it tries to load. */
export async function open(scenario, { status = 0, hash = "", ...options } = {}) {
  const file = join(folder, `${pages++}.html`);
  gas(status, "report", scenario, "-o", file);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true, ...options });
  const [url, troubles] = [pathToFileURL(file).href, []];
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("dialog", (dialog) => troubles.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(url) || troubles.push(request.url()));
  await page.goto(url + hash);
  return { page, troubles };
}

export async function close() {
  await browser.close();
  rmSync(folder, { recursive: true });
}
