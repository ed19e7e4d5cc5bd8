import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { pageTest, press, step, text, texts } from "./browser.ts";
import { isInView } from "./geometry.ts";

const listed = (page: Page): Promise<number[]> =>
  page.locator("#lanes li > .when").evaluateAll((all) => all.map((it) => Number(it.firstChild?.textContent)));

pageTest("keys, buttons, a number and a click all step", async (open) => {
  const page = await open("short");
  const seen: number[] = [];
  for (const key of "ArrowLeft ArrowRight ArrowDown ArrowLeft End ArrowUp PageUp PageDown".split(" ")) {
    await press(page, key);
    seen.push(await step(page));
  }
  for (const button of ["#previous", "#first", "#next", "#last", "#lanes li:first-child"]) {
    await page.click(button);
    seen.push(await step(page));
  }
  assert.deepEqual(seen, [1, 2, 3, 2, 4, 3, 1, 4, 3, 1, 2, 4, 1]);
  await page.fill("#number", "3");
  await press(page, "Enter");
  const details = ["Step 3, at 3 ms ", "outside → Gate#1execution fresh-5, fuel 50", "Push"];
  assert.deepEqual(await texts(page, "#details :is(h2, .envelope, .payload)"), details);
  assert.deepEqual(await texts(page, "#actors button"), ["Gate#1 Locked", "Gate#2 Open"]);
});

pageTest("a filter keeps the step, and stepping then follows it", async (open) => {
  const page = await open("short#step=3");
  await press(page, "/");
  for (const letter of "Gate#2x") {
    await press(page, letter);
    assert.equal(await step(page), 3);
  }
  assert.equal(await text(page, "#count"), "0 of 4 steps");
  await press(page, "Backspace", "ArrowLeft", "Enter");
  assert.deepEqual([await step(page), await listed(page)], [3, [2, 3, 4]]);
  await press(page, "ArrowRight", "ArrowLeft");
  assert.deepEqual([await step(page), await listed(page)], [2, [2, 4]]);
  await open("short");
  await page.fill("#text", "coin(");
  assert.deepEqual(await listed(page), [1, 2]);
});

pageTest("an execution is followed across nodes", async (open) => {
  const page = await open("requests#step=4");
  await page.getByTitle("Show only this execution").click();
  assert.deepEqual(await listed(page), [3, 4, 5]);
});

pageTest("Back gives the previous view, and a reload the same", async (open) => {
  const page = await open("short#step=2");
  const view = async () => `${await step(page)} ${await page.inputValue("#actor")}`;
  await press(page, "ArrowRight", "/");
  await page.keyboard.type("Gate#2");
  await press(page, "Enter", "End");
  const seen = [await view()];
  for (const move of ["reload", "goBack", "goBack", "goBack", "goForward"] as const) {
    await page[move]();
    seen.push(await view());
  }
  assert.deepEqual(seen, ["4 Gate#2", "4 Gate#2", "3 Gate#2", "3 ", "2 ", "3 "]);
});

pageTest("an address that makes no sense shows a step", async (open) => {
  assert.equal(await step(await open("short#step=x&chart=%")), 1);
  assert.equal(await step(await open("short#step=1e9")), 4);
});

pageTest("Tab reaches every control, and Enter works it", async (open) => {
  const page = await open("two_phase_commit");
  const controls = await page.locator(":is(button, input):visible").all();
  await page.evaluate(() =>
    document.addEventListener("focusin", (it) => (it.target as Element).setAttribute("data-reached", "")),
  );
  await press(page, ...controls.flatMap(() => ["Tab", "Tab"]));
  assert(controls.length > 30);
  assert.deepEqual(await texts(page, ":is(button, input):visible:not([data-reached])"), []);
  await page.locator(".label", { hasText: "vote_yes" }).press("Enter");
  assert.match(await text(page, "#details code.row"), /^Working \+ Prepare/);
});

pageTest("50,000 turns stay a small page", async (open) => {
  const page = await open("long#step=34321");
  assert.equal(await text(page, "#count"), "50,000 steps");
  assert.deepEqual(await texts(page, "#actors b"), ["Open", "Locked", "Locked", "Locked", "Locked"]);
  await page.getByRole("button", { name: "15,600 later" }).click();
  assert.equal(await step(page), 34_401);
  await page.fill("#actor", "Gate#3");
  await press(page, "Enter", "End");
  assert.deepEqual([await text(page, "#count"), await step(page)], ["10,000 of 50,000 steps", 49_998]);
  assert((await page.locator("*").count()) < 2000);
});

pageTest("so do 5,000 actors", async (open) => {
  const page = await open("crowd#step=4321");
  assert.equal(await text(page, "#chart-name"), await page.locator(".envelope button").first().textContent());
  assert(await page.locator("#lanes [aria-current] .line").first().evaluate(isInView));
  assert((await page.locator("*").count()) < 2000);
});
