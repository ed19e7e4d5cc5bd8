// Opening the pages that `.ci/page` has made, in Chromium. `CHROMIUM` names it, if it is not on the PATH.

import assert from "node:assert/strict";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium, type Page } from "playwright-core";
import type { Run } from "../src/data.d.ts";

export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 400, height: 800 };

const FOLDER = resolve(
  process.env.CARGO_TARGET_DIR ?? join(import.meta.dirname, "../../target"),
  "tmp/pages",
);
const ON_PATH = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));

const executablePath = process.env.CHROMIUM ?? globSync(ON_PATH)[0];
assert(executablePath, "these tests need `chromium` on the PATH, or a browser in CHROMIUM");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
const context = await browser.newContext({ offline: true });
context.setDefaultTimeout(20_000);
after(() => browser.close());

// One tab serves all tests, since a new one takes longer than most of them.
const page = await context.newPage();
const faults: string[] = [];
page.on("pageerror", (error) => faults.push(`${error.stack}`));
page.on("console", (message) => faults.push(message.text()));
page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
let visits = 0;

/** Opens a page by its name, with any `#fragment`. */
async function open(name: string, size = LAPTOP): Promise<Page> {
  const [file, fragment = ""] = name.split("#");
  await page.setViewportSize(size);
  // With the same query, the browser would only move within the page that it has.
  await page.goto(`${pathToFileURL(join(FOLDER, `${file}.html`))}?${visits++}#${fragment}`);
  return page;
}

/** A test that also fails on an error in a page, a dialog, or a load of anything else. */
export function pageTest(title: string, body: (opener: typeof open) => Promise<void>): void {
  test(title, () => body(open).finally(() => assert.deepEqual(faults.splice(0), [])));
}

/** Copies a page with other data, and gives the copy's name. */
export function edited(name: string, edit: (run: Run) => void): string {
  const html = readFileSync(join(FOLDER, `${name}.html`), "utf8");
  const copy = html.replace(/(?<=type="application\/json">).*?(?=<\/script>)/s, (json) => {
    const run: Run = JSON.parse(json);
    edit(run);
    return JSON.stringify(run);
  });
  writeFileSync(join(FOLDER, `${name}.edited.html`), copy);
  return `${name}.edited`;
}

export const texts = (page: Page, selector: string): Promise<string[]> =>
  page.locator(selector).allTextContents();

export async function text(page: Page, selector: string): Promise<string> {
  return (await page.locator(selector).textContent()) ?? "";
}

export async function step(page: Page): Promise<number> {
  return Number(await page.inputValue("#number"));
}

export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}
