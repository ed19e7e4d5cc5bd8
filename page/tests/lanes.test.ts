import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { pageTest, press, text, texts } from "./browser.ts";

const [STOCK, TILL] = ["depotStock#1", "shopTill#2"];

/** The names over the lanes at which each of these arrows begins and ends. */
function arrows(page: Page, selector: string): Promise<string[]> {
  return page.locator(selector).evaluateAll((found) => {
    const heads = [...document.querySelectorAll("#lanes .head")];
    const laneAt = (x: number) =>
      heads.find((head) => {
        const { left, width } = head.getBoundingClientRect();
        return Math.abs(left + width / 2 - x) < 2;
      })?.textContent;
    return found.map((arrow) => {
      const { left, right } = arrow.getBoundingClientRect();
      return (arrow.matches(".right") ? [left, right] : [right, left]).map(laneAt).join(" > ");
    });
  });
}

pageTest("each message is an arrow from its sender's lane to its receiver's", async (open) => {
  const page = await open("requests");
  const asked = [`${TILL} > ${STOCK}`, `${TILL} > ${STOCK}`, `outside > ${STOCK}`, `outside > ${STOCK}`];
  assert.deepEqual(await arrows(page, ".arrow.request"), asked);
  assert.deepEqual(await arrows(page, ".arrow.answer"), [`${STOCK} > ${TILL}`, `${STOCK} > outside`]);
  assert.deepEqual(await arrows(page, ".arrow.dead-letter"), [`outside > ${STOCK}`]);
});

pageTest("each request has its own outcome, even when those come in another order", async (open) => {
  const page = await open("requests#step=2");
  assert.deepEqual(await texts(page, ".message.request"), [
    "Quote(0) request, fails in step 6",
    "Quote(4) request, answered in step 5",
    "Quote(7) request, answered in step 7",
    "Quote(0) request, fails in step 9",
  ]);
  await page.getByRole("button", { name: "step 6" }).click();
  assert.equal(await text(page, ".role"), "The outcome of the request of step 2: no answer came in time.");
  await press(page, "End");
  assert.match(
    await text(page, "#details li"),
    /dead letter from outside, because its receiver has ended: Quote\(9\)$/,
  );
});

pageTest("an actor is followed through a restart of its node", async (open) => {
  const page = await open("restart#step=2");
  await page.locator(".envelope").getByTitle("Show only this actor").click();
  for (const expected of [
    "Quote(1): Busy",
    "depot crashes: Busy (crashed)",
    "depot restarts: Fresh",
    "Quote(2): Busy",
  ]) {
    assert.equal((await texts(page, "#details .payload, #actors b")).join(": "), expected);
    await press(page, "ArrowRight");
  }
  assert.match(await text(page, ".envelope"), /depot'\/Stock#2/);
  assert.equal(await page.locator(".outage").count(), 1);
});

pageTest("frames that go wrong are arrows between their nodes", async (open) => {
  const page = await open("lossy");
  const [lost, drawn] = [await texts(page, ".message.frame"), await arrows(page, ".arrow.frame")];
  assert(lost.length > 0);
  assert.deepEqual(
    drawn,
    lost.map((it) => (it.includes("from shop") ? `${TILL} > ${STOCK}` : `${STOCK} > ${TILL}`)),
  );
  assert.match(await text(page, ".band.fault"), /^a partition parts/);
});

pageTest("an entity has one lane, and its answer follows its commit", async (open) => {
  const page = await open("entities");
  assert.deepEqual(await texts(page, ".head"), ["outside", 'shopcart "ada"']);
  const lines = (await texts(page, "#lanes .line")).join("; ");
  assert(lines.includes("queued; Add(4) from its queue; shop commits 1 record; written; Price(4)"), lines);
});
