import assert from "node:assert/strict";
import { LAPTOP, PHONE, pageTest, press, text, texts } from "./browser.ts";
import { isInView, unreadableTexts } from "./geometry.ts";

const PAGES = "two_phase_commit panic restart requests entities diverged long hostile#step=2 rover#step=14";

for (const size of [LAPTOP, PHONE]) {
  pageTest(`everything can be read at ${size.width} px`, async (open) => {
    for (const name of PAGES.split(" ")) {
      const page = await open(name, size);
      assert.deepEqual(await page.evaluate(unreadableTexts), [], name);
      assert(await page.locator("#lanes [aria-current] .line").first().evaluate(isInView), name);
    }
  });
}

pageTest("a payload, a violation and a node's name are only ever text", async (open) => {
  const page = await open("hostile#step=1");
  const hostile = '</script><!--<script><img src=x onerror=alert(1)> &lt; "{run}" \u2028\0 é';
  assert.equal(await text(page, ".payload"), `Say(${hostile})`);
  assert.equal(await text(page, "[aria-current] .message"), `Say(${hostile})`);
  assert((await text(page, "h1")).includes(hostile));
  assert.deepEqual(await texts(page, ".head small"), ["<img src=x>"]);
  assert.equal(await page.locator("img").count(), 0);
});

pageTest("a megabyte is folded, and unfolds a part at a time", async (open) => {
  const page = await open("hostile#step=2");
  assert((await text(page, "main")).length < 3000);
  await page.getByRole("button", { name: "1,048,281 more characters" }).click();
  await page.getByRole("button", { name: "1,028,281 more characters" }).waitFor();
  assert.equal((await text(page, ".payload .text")).length, 20_300);
  assert(await page.locator(".box.active").evaluate(isInView));
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.locator(".payload").getByText("Copy all").click();
  await page.getByText("Copied").waitFor();
  assert.equal(await page.evaluate(async () => (await navigator.clipboard.readText()).length), 2 ** 20 + 5);
  await press(page, "ArrowRight");
  assert(await page.locator("main").evaluate((main) => main.textContent.isWellFormed()));
});

pageTest("it is dark where the system is", async (open) => {
  const page = await open("two_phase_commit");
  const areBright = () =>
    page.evaluate(() => {
      const { color, backgroundColor } = getComputedStyle(document.body);
      return [color, backgroundColor].map((it) => Number(it.match(/\d+/)) > 128);
    });
  assert.deepEqual(await areBright(), [false, true]);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.deepEqual(await areBright(), [true, false]);
  await page.emulateMedia({ colorScheme: "light" });
});
