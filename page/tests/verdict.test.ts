import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pageTest, press, step, text, texts } from "./browser.ts";

const ROOT = join(import.meta.dirname, "../..");

pageTest("a failing run says what broke, and opens at that step", async (open) => {
  const page = await open("two_phase_commit");
  const violation = 'the invariant "nobody commits if anybody aborts" does not hold';
  assert.match(await text(page, "h1"), new RegExp(`^Seed \\d+ failed: ${violation}$`));
  assert.match(await page.title(), /^Failed: the invariant/);
  const last = await step(page);
  assert.equal(await text(page, "#count"), `${last} steps`);
  assert.deepEqual(await texts(page, "#lanes [aria-current] .bad"), ["the run fails here"]);
  await press(page, "Home");
  await page.getByRole("button", { name: `Go to step ${last}` }).click();
  assert.equal(await step(page), last);
  await press(page, "Home", "f");
  assert.equal(await step(page), last);
});

pageTest("its command repeats it, and prints the path of this page", async (open) => {
  const page = await open("two_phase_commit");
  const [seed] = (await text(page, "h1")).match(/\d+/) ?? [];
  const [command, opened] = [await text(page, "#verdict code"), readFileSync(new URL(page.url()))];
  assert(command.startsWith(`XACTOR_SEED=${seed} `), command);
  const printed = execSync(`! ${command}`, { cwd: ROOT, encoding: "utf8" });
  assert(printed.startsWith(`seed ${seed} fails`), printed);
  const [, path] = printed.match(/^Its page is (.*)$/m) ?? [];
  assert(readFileSync(path).equals(opened));
});

pageTest("a step has its whole row, with its file and line", async (open) => {
  const page = await open("two_phase_commit");
  const row = "Prepared + after(150) [is_reckless] / commit => Committed";
  assert.deepEqual(await texts(page, "#details code.row"), [row]);
  const [file, line] = (await text(page, "#details .place")).split(":");
  const source = readFileSync(join(ROOT, file), "utf8").split("\n")[Number(line) - 1];
  assert.equal(source.trim().replaceAll(/ +/g, " "), `${row},`);
});

pageTest("a panic has its message, its place, its row and its test", async (open) => {
  const page = await open("panic");
  assert.match(
    await text(page, "h1"),
    /^Seed 7 failed: a panic at tests.sim.pages.shop.rs:\d+:\d+: an unlucky item$/,
  );
  const command = "XACTOR_SEED=7 cargo test --package=xactor-rs pages::shop::a_panic_in_an_action";
  assert.equal(await text(page, "#verdict code"), command);
  assert.deepEqual(await texts(page, ".label.fired"), ["Quote [{ event.0 > 0 }] / quote"]);
  assert.match(await text(page, "#lanes .error"), /^ended: error/);
  await open("bare_panic");
  assert.equal(await text(page, "h1"), "The run failed: a panic: it went off");
});

pageTest("a replay that diverges says where", async (open) => {
  const page = await open("diverged");
  assert.match(
    await text(page, "h1"),
    /^Replay failed: the replay \(right\) leaves the recording \(left\) at line \d+/,
  );
  assert.equal(await text(page, "#to-failure"), `Go to step ${await step(page)}`);
});

pageTest("a run that passes says so, and one with no steps still says why it failed", async (open) => {
  const page = await open("requests");
  assert.deepEqual(await texts(page, "h1, #to-failure, .bad"), ["Seed 0 passed"]);
  await open("no_steps");
  await press(page, "ArrowRight", "End", "f");
  assert.match(await text(page, "h1"), /no world$/);
  assert.equal(await text(page, "#details"), "This run has no steps");
});
