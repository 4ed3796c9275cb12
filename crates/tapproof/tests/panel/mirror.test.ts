import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { colour, launch, picture, Stage, until } from "./stage.ts";

const browser = await launch();
after(() => browser.close());

const CORNERS = `<body style="margin:0;background:rgb(0,0,255)"><p id=said style="margin:120px;color:#fff">none</p>
  ${["top:0;left:0", "top:0;right:0", "bottom:0;left:0", "bottom:0;right:0"]
    .map((corner, index) => `<button style="position:fixed;${corner};margin:16px;width:24px;height:24px"
      onclick="said.textContent='hit ${index}';document.body.style.background='rgb(255,0,0)'">${index}</button>`)
    .join("")}`;

test("the mirror follows the agent's actions, draws them and lists their effects", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo");
  const page = await stage.open();
  const header = async () => (await colour(page, 0.5, 0.1))[0];
  await until("the white header shows", async () => (await header()) === 255);
  const gesture = page.locator("#gestures circle").first().getAttribute("cx");
  await stage.run("app", "tap", "--label", "Delete", "--near", "Call the dentist");
  await until("the dialog dims the header", async () => (await header()) < 200);
  assert.ok(Number(await gesture) > 290, "the tap is drawn on the button");
  await page.locator("#timeline li", { hasText: "Delete this note?" }).waitFor();
  await stage.run("app", "tap", "--label", "Cancel");
  await stage.attempt("app", "tap", "--label", "Nowhere");
  await page.locator("#timeline li.bad", { hasText: "element_not_found" }).waitFor();
  await stage.run("app", "tap", "--label", "Add note");
  await stage.run("app", "fill", "--label", "Note", "Book flights to Lisbon");
  await stage.run("app", "tap", "--label", "Save", "--expect-text", "3 notes");
  await page.mouse.move(...(await stage.place(page, "Like", 0)));
  await page.locator("#element-command", { hasText: "--near 'Book flights to Lisbon'" }).waitFor();
  await stage.run("app", "tap", "--label", "Like", "--near", "Book flights to Lisbon", "--expect-text", "1 like");
  await picture(page, "live");
});

test("a click reaches a small element in each corner at any window size, on the web", async () => {
  await using stage = new Stage(browser);
  await stage.attach("web", await stage.serve(CORNERS));
  const page = await stage.open();
  await until("the blue page shows", async () => (await colour(page, 0.5, 0.5))[2] > 200);
  for (const [width, height] of [[380, 700], [320, 480], [800, 500], [1920, 1200]]) {
    await page.setViewportSize({ width, height });
    for (const corner of ["0", "1", "2", "3"]) {
      await stage.click(page, corner);
      await stage.run("app", "expect", "--text", `hit ${corner}`);
    }
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${width} px overflows`);
  }
  await until("the red page shows", async () => (await colour(page, 0.5, 0.5))[0] > 200);
});

test("the agent waits while a person holds a touch, and its refs go stale", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo");
  const page = await stage.open();
  await page.mouse.move(...(await stage.place(page, "2 notes")));
  const { elements } = await stage.run("app", "snapshot");
  await page.mouse.down();
  await page.locator("#phone.touched").waitFor();
  const tap = stage.run("app", "tap", "--label", "Shop");
  await page.getByText("The agent waits until you let go").waitFor();
  assert.equal(await Promise.race([tap, sleep(6000, "waiting")]), "waiting", "a resting finger does not expire");
  await picture(page, "holding");
  await page.mouse.up();
  assert.equal((await tap).changed, true);

  const fresh = (await stage.run("app", "snapshot")).elements.find((element) => element.label === "Cart");
  assert.ok(!elements.some((element) => element.ref === fresh.ref));
  await page.mouse.down();
  await page.locator("#phone.touched").waitFor();
  await page.mouse.up();
  assert.equal((await stage.attempt("app", "tap", fresh.ref)).error.code, "stale_ref");
});

test("a tab that closes with its finger down taps nothing and blocks nobody", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo");
  const page = await stage.open();
  await page.mouse.move(...(await stage.place(page, "Add note")));
  await page.mouse.down();
  await page.locator("#phone.touched").waitFor();
  await page.close();
  await stage.run("app", "tap", "--label", "Shop", "--role", "tab", "--expect-text", "Granola");
});

test("it is usable with the keyboard alone", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo");
  const page = await stage.open();
  const choose = async (label: string) => {
    const outline = page.locator("#outline");
    do {
      const before = await outline.getAttribute("style");
      await page.keyboard.press("ArrowDown");
      await until("the outline moves", async () => (await outline.getAttribute("style")) !== before);
    } while ((await page.locator("#element-label").textContent()) !== label);
  };
  for (const key of ["Tab", "Tab", "ArrowRight", "Tab", "Tab"]) await page.keyboard.press(key);
  await choose("Add note");
  await picture(page, "inspect");
  await page.keyboard.press("Enter");
  await stage.run("app", "expect", "--text", "New note");
  await choose("Note");
  await page.keyboard.press("Enter");
  for (const key of ["Tab", "Tab", "Tab"]) await page.keyboard.press(key);
  await page.keyboard.insertText("東京 🗼");
  await page.keyboard.press("Enter");
  await stage.run("app", "expect", "--label", "Note", "--value", "東京 🗼");
});

test("an app's text is never markup, and a copied command is safe in a shell", async () => {
  const label = `<img src=x onerror="alert(1)"> $(touch ran) \`touch ran\` it's`;
  await using stage = new Stage(browser);
  const button = `<button onclick="this.after('pressed')">${label.replace("<", "&lt;")}</button>`;
  await stage.attach("web", await stage.serve(`<p style="margin:40px">${button}`));
  const page = await stage.open();
  await page.getByLabel("Inspect", { exact: true }).check();
  await stage.click(page, label);
  await page.locator("#element-label").getByText(label).waitFor();
  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByText("Copied").waitFor();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  const script = `tapproof() { "$TAPPROOF_BIN" "$@"; }; ${command} --expect-text pressed && test ! -e ran`;
  execFileSync("sh", ["-c", script], { cwd: stage.folder, env: stage.variables });
  await page.locator("#timeline code", { hasText: "<img src=x" }).waitFor();
  assert.equal(await page.locator("main img").count(), 0);
});

test("frames come only on a change, and a viewer that stops drawing gets the newest and delays nothing", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo");
  const page = await stage.open();
  const second = await page.evaluateHandle(() => {
    const viewer = { socket: new WebSocket("socket"), frames: [] as Blob[] };
    viewer.socket.addEventListener("message", ({ data }) => data instanceof Blob && viewer.frames.push(data));
    return viewer;
  });
  const count = () => second.evaluate((viewer) => viewer.frames.length);
  const drawn = () => second.evaluate((viewer) => viewer.socket.send('{"type":"drawn"}'));
  await until("the first frame comes", async () => (await count()) === 1);
  for (const tab of ["Shop", "Chat", "More", "Notes"]) await stage.run("app", "tap", "--label", tab, "--role", "tab");
  await stage.run("app", "tap", "--label", "Delete", "--near", "Call the dentist");
  await until("the page shows the dialog", async () => (await colour(page, 0.5, 0.1))[0] < 200);
  assert.equal(await count(), 1);
  await drawn();
  await until("the newest frame comes", async () => (await count()) === 2);
  await drawn();
  await sleep(1000);
  assert.equal(await count(), 2);
});
