import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { colour, launch, picture, Stage, until } from "./stage.ts";

const browser = await launch();
after(() => browser.close());

test("offline keeps the last frame, dimmed and disabled, and Reconnect recovers", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo", "--bug", "loose-cable");
  const page = await stage.open();
  await stage.run("app", "tap", "--label", "More");
  await stage.click(page, "Unplug");
  await page.getByRole("alert").getByText("The target is offline").waitFor();
  assert.match(await page.locator("#mirror").evaluate((mirror) => getComputedStyle(mirror).filter), /brightness/);
  assert.deepEqual(await colour(page, 0.5, 0.1), [255, 255, 255, 255]);
  for (const name of ["Record", "Back"]) assert.ok(await page.getByRole("button", { name }).isDisabled(), name);
  assert.equal((await stage.attempt("app", "tap", "--label", "Notes")).error.code, "target_offline");
  await picture(page, "offline");

  await page.getByRole("button", { name: "Reconnect" }).click();
  await page.locator("#connection", { hasText: "Online" }).waitFor();
  await stage.click(page, "Notes");
  await stage.click(page, "Delete");
  await until("the mirror is live again", async () => (await colour(page, 0.5, 0.1))[0] < 200);
});

test("the mirror follows a change of target that is quicker than its look at the daemon", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo");
  await stage.run("app", "tap", "--label", "Delete", "--near", "Call the dentist");
  await stage.run("start", "demo");
  const page = await stage.open();
  for (const [id, dimmed] of [["demo-2", false], ["demo-1", true], ["demo-2", false], ["demo-1", true]]) {
    execFileSync(process.env.TAPPROOF_BIN ?? "tapproof", ["app", "batch"], { env: stage.variables, input: `detach\nattach ${id}` });
    await until(`${id} is mirrored`, async () => (await colour(page, 0.5, 0.1))[0] < 200 === dimmed);
  }
});

test("hide keeps the connection and the mirror", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo");
  const page = await stage.open();
  await until("a frame is drawn", async () => (await colour(page, 0.5, 0.1))[0] === 255);
  await stage.run("app", "hide");
  await page.getByText("The panel is hidden").waitFor();
  assert.ok(await page.locator("#mirror").isHidden());
  await picture(page, "hidden");
  assert.equal((await stage.run("app", "status")).health.operable, true);
  await stage.run("app", "tap", "--label", "Delete", "--near", "Call the dentist");
  await until("frames still come", async () => (await colour(page, 0.5, 0.1))[0] < 200);
  assert.equal((await stage.run("app", "show")).opened, true);
  await page.locator("#mirror").waitFor();
});

test("it follows an attach, a run that borrows the target, and the daemon's end", async () => {
  await using stage = new Stage(browser);
  const page = await stage.open();
  await page.getByText("No target is attached").waitFor();
  await picture(page, "detached");
  await stage.attach("demo");
  await page.getByRole("heading", { name: "Sample phone (simulated)" }).waitFor();

  // The last case waits in a hook until the test lets it go on.
  const hooks = "hooks:\n  gate: until test -e open; do sleep 0.1; done; echo 1\n";
  stage.write("qa-suite.md", `---\nsuite: Pocket smoke test\napp_sample: true\n${hooks}---\n`);
  const expected = '## Expected\n- `expect --text "Granola"`\n';
  for (const [index, more] of ["", "", "- `capture GO --run gate`\n"].entries()) {
    const id = `TC-00${index + 1}`;
    stage.write(`cases/${id}.md`, `---\nid: ${id}\ntitle: Open the shop\n---\n## Steps\n- \`tap --label Shop\`\n${more}${expected}`);
  }
  const run = stage.run("qa", "run", "qa-suite.md");
  const progress = page.getByRole("region", { name: "Suite progress" });
  await progress.getByText("TC-003").waitFor();
  await progress.getByText("2 of 3").waitFor();
  assert.ok(await page.getByRole("button", { name: "Back" }).isDisabled());
  await picture(page, "running");
  stage.write("open", "");
  assert.deepEqual((await run).cases.map((result) => result.verdict), ["pass", "pass", "pass"]);
  await page.locator("#connection", { hasText: "Online" }).waitFor();

  process.kill(Number(readFileSync(`${stage.variables.TAPPROOF_HOME}/run/daemon.pid`, "utf8")));
  await page.getByText("tapproof is not answering").waitFor();
  await picture(page, "gone");
});

test("a page of another origin gets nothing, even with the address", async () => {
  await using stage = new Stage(browser);
  await stage.attach("demo");
  const page = await stage.open();
  const address = page.url();
  const socketOpens = () =>
    page.evaluate((url) => new Promise((done) => {
      const socket = new WebSocket(`${url}socket`);
      for (const name of ["open", "error"]) socket.addEventListener(name, () => done(name === "open"));
    }), address);
  assert.equal(await socketOpens(), true);
  const framed = page.waitForResponse(address);
  await page.goto(await stage.serve(`<iframe src="${address}"></iframe>`));
  assert.equal((await framed).status(), 403);
  assert.equal(await socketOpens(), false);
});
