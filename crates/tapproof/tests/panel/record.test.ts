import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { launch, picture, Stage } from "./stage.ts";

const browser = await launch();
after(() => browser.close());

const PASSWORD = "tulip-Harbor-42";

async function record(stage: Stage): Promise<Page> {
  const page = await stage.open();
  await page.getByRole("button", { name: "Record" }).click();
  await page.getByRole("button", { name: "Stop" }).waitFor();
  return page;
}

async function expectText(stage: Stage, page: Page, text: string): Promise<void> {
  await page.getByLabel("Expect", { exact: true }).check();
  await stage.click(page, text);
  await page.locator("#draft-expected code").waitFor();
}

/** Saves the draft, takes off its `skip` as its author would, and runs it. */
async function replay(stage: Stage, page: Page): Promise<{ text: string; verdict: string }> {
  await page.getByLabel("Title of the case").fill("Recorded");
  await page.getByRole("button", { name: "Save draft" }).click();
  const path = (await page.getByText(/^Saved /).textContent())!.slice("Saved ".length);
  const text = readFileSync(join(stage.folder, path), "utf8");
  assert.match(text, /id: TC-AUTO-001[^]*skip: true\nstatus: draft/);
  stage.write(path, text.replace("skip: true\n", ""));
  const [{ verdict, reason }] = (await stage.attempt("qa", "run", path)).cases;
  return { text, verdict: verdict === "pass" ? verdict : `${verdict}: ${reason}` };
}

test("a recorded sign-in names its secret and replays to Pass", async () => {
  await using stage = new Stage(browser);
  stage.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\nreset: data\nsecrets: [PASSWORD]\n---\n");
  await stage.attach("demo");
  const page = await record(stage);
  await stage.click(page, "Account");
  await stage.click(page, "Email");
  await page.keyboard.type("demo@example.comm");
  await page.keyboard.press("Backspace");
  await stage.click(page, "Password");
  await page.keyboard.type(PASSWORD);
  await stage.click(page, "Sign in");
  await expectText(stage, page, "Signed in as demo@example.com");
  assert.deepEqual(await page.locator("#draft code").allTextContents(), [
    "tap --label Account --role tab",
    "fill --label Email --role textbox demo@example.com",
    "fill --label Password --role textbox --secret PASSWORD",
    'tap --label "Sign in" --role button',
    'expect --text "Signed in as demo@example.com"',
  ]);
  assert.ok(!(await page.content()).includes(PASSWORD));
  await picture(page, "recording");
  stage.variables.PASSWORD = PASSWORD;
  const { text, verdict } = await replay(stage, page);
  assert.ok(!text.includes(PASSWORD));
  assert.equal(verdict, "pass");
});

test("typing, a select and scrolling on a web page replay to Pass", async () => {
  await using stage = new Stage(browser);
  const url = await stage.serve(`<p><label>Name <input id=who></label>
    <select id=word aria-label=Greeting><option>Bye<option>Hello</select><div style="height:1100px"></div>
    <button onclick="said.textContent=word.value+' '+who.value">Greet</button><p id=said></p><div style="height:400px"></div>`);
  stage.write("tests/qa-suite.md", `---\nsuite: Greeter\napp_url: ${url}\n---\n`);
  await stage.attach("web", url);
  const page = await record(stage);
  const field = (await stage.run("app", "snapshot")).elements.filter((element) => element.label === "Name").length - 1;
  await stage.click(page, "Name", field);
  await page.keyboard.type("${Ada}");
  await page.getByLabel("Inspect", { exact: true }).check();
  await stage.click(page, "Greeting");
  await page.getByLabel("New value").fill("Hello");
  await page.getByRole("button", { name: "Set" }).click();
  await page.getByLabel("Touch", { exact: true }).check();
  await page.locator("#mirror").focus();
  for (const swipes of [1, 2, 3]) {
    await page.keyboard.press("PageDown");
    await page.locator("#draft-steps code", { hasText: "swipe up" }).nth(swipes - 1).waitFor();
  }
  await stage.click(page, "Greet");
  await expectText(stage, page, "Hello ${Ada}");
  const { text, verdict } = await replay(stage, page);
  assert.match(text, /scroll-to --label Greet/);
  assert.equal(verdict, "pass");
});

test("a double tap is one step, and taps with a pause between them are two", async () => {
  await using stage = new Stage(browser);
  stage.write("tests/qa-suite.md", "---\nsuite: Pocket\napp_sample: true\nlaunch_env: {SCREEN: shop}\n---\n");
  await stage.attach("demo");
  await stage.run("app", "tap", "--label", "Shop");
  const page = await record(stage);
  const add = await stage.place(page, "Add");
  for (const taps of [1, 2]) {
    await page.mouse.click(...add);
    await page.locator("#draft-steps code").nth(taps - 1).waitFor();
    await sleep(600);
  }
  await page.mouse.dblclick(...add);
  await expectText(stage, page, "4 in cart");
  const [tap, ...later] = await page.locator("#draft-steps code").allTextContents();
  assert.deepEqual(later, [tap, `${tap} --double`]);
  assert.equal((await replay(stage, page)).verdict, "pass");
});
