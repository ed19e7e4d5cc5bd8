import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { edited, LAPTOP, PHONE, pageTest, press, text, texts } from "./browser.ts";
import { flawsOfChart, isInView } from "./geometry.ts";
import { randomChart } from "./random_chart.ts";

const active = (page: Page): Promise<string[]> => texts(page, ".box.active > b");

/** The titles of the frames that an element is drawn in. */
function framesAround(part: Element): string[] {
  const { x, y } = part.getBoundingClientRect();
  return [...document.querySelectorAll(".box.frame")].flatMap((frame) => {
    const { left, right, top, bottom } = frame.getBoundingClientRect();
    return left < x && x < right && top < y && y < bottom ? [frame.firstChild?.textContent ?? ""] : [];
  });
}

pageTest("the chart marks its active state, the row just fired, and those that never fired", async (open) => {
  const page = await open("short#step=3");
  assert.deepEqual(await active(page), ["Locked"]);
  assert.deepEqual(await texts(page, ".label.fired"), ["Push"]);
  assert.equal(await page.locator("g.fired").count(), 1);
  assert.deepEqual((await texts(page, ".label.never")).sort(), ["Coin / defer", "after(30)"]);
  assert.equal(await text(page, "#coverage"), "4 of 6 rows fired");
  await press(page, "ArrowLeft");
  assert.deepEqual((await texts(page, ".label.fired")).sort(), ["Coin [enough]", "entry / chime"]);
});

pageTest("it follows the step's actor, unless one is pinned", async (open) => {
  const page = await open("short");
  await press(page, "ArrowRight");
  assert.equal(await text(page, "#chart-name"), "Gate#2");
  await page.click("#actors button:first-child");
  await press(page, "End");
  assert.deepEqual(await texts(page, "#chart-name, .label.fired"), ["Gate#1"]);
  await page.click("#actors button:first-child");
  assert.deepEqual(await texts(page, "#chart-name, .box.active > b"), ["Gate#2 (stopped)", "Scrapped"]);
});

pageTest("of two uses of a sub-chart, the right one is marked", async (open) => {
  const page = await open("rover#step=20");
  await page.click("#fold");
  assert((await page.locator(".box > b").count()) >= 50);
  assert.equal(await page.locator(".region").count(), 3);
  const around = ["Awake parallel", "Radio", "Linked", "chart Dumping(Upload)"];
  assert.deepEqual(await page.locator(".label.fired").evaluate(framesAround), around);
  assert.deepEqual(
    await page.locator(".box.active", { hasText: "Confirming" }).evaluate(framesAround),
    around,
  );
  assert.deepEqual(await texts(page, ".box.active:not(.frame) > b"), ["Aiming", "Confirming", "Mild"]);
  assert.deepEqual(await page.evaluate(flawsOfChart), []);
});

for (const size of [LAPTOP, PHONE]) {
  pageTest(`fifty states are folded, and each move is in view, at ${size.width} px`, async (open) => {
    const page = await open("rover", size);
    let leaves: string[] = [];
    for (let step = 1; step <= 21; step++) {
      assert.deepEqual(await page.evaluate(flawsOfChart), [], `step ${step}`);
      const now = await texts(page, ".box.active:not(.frame) > b");
      const entered = now.find((leaf) => !leaves.includes(leaf));
      const moved = page.locator(entered ? `.box.active:not(.frame):has-text("${entered}")` : ".label.fired");
      assert(await moved.evaluate(isInView), `step ${step}`);
      leaves = now;
      await press(page, "ArrowRight");
    }
    assert.deepEqual(await active(page), ["Safe", "Folding"]);
    assert((await texts(page, ".box.folded")).includes("Booting4 states inside"));
  });
}

pageTest("the keyboard zooms and scrolls it", async (open) => {
  const page = await open("rover#step=20");
  const isWhole = () => page.locator("#extent").evaluate(isInView);
  const top = () => page.locator("#viewport").evaluate((it) => it.scrollTop);
  const before = await top();
  await press(page, "Shift+ArrowUp");
  assert.deepEqual([await isWhole(), (await top()) < before], [false, true]);
  await press(page, "0");
  assert.equal(await isWhole(), true);
  await press(page, "+");
  assert.equal(await isWhole(), false);
  await page.locator("#wide").press("Enter");
  assert.equal((await page.locator("#chart").boundingBox())?.width, LAPTOP.width);
});

pageTest("as a list, it has every row and no arrow", async (open) => {
  const page = await open("rover#step=20");
  await page.click("#fold");
  const rows = await page.locator(".label").count();
  await page.click("#as-list");
  assert.deepEqual([await page.locator(".label").count(), await page.locator("path").count()], [rows, 0]);
  assert((await texts(page, ".label")).includes("Cold → Listening & Warming"));
  assert.deepEqual(await page.evaluate(flawsOfChart), []);
});

function withChart(...shape: Parameters<typeof randomChart>): string {
  return edited("short", (run) => {
    [run.charts, run.opening, run.steps] = [[randomChart(...shape)], [], []];
  });
}

// `SEEDS=100 .ci/page` tries more.
pageTest("random charts have no flaw", async (open) => {
  for (let seed = 0; seed < Number(process.env.SEEDS ?? 4); seed++) {
    const page = await open(withChart(seed, 24, 30, seed % 4));
    assert.equal(await page.locator("path").count(), 30);
    assert.deepEqual(await page.evaluate(flawsOfChart), [], `seed ${seed}`);
  }
});

pageTest("a chart with too many arrows is a list", async (open) => {
  const page = await open(withChart(0, 500, 1000, 0));
  assert.deepEqual([await page.locator(".label").count(), await page.locator("path").count()], [1000, 0]);
});
