// Needs the Android test phone that main.rs provides.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, picture, Stage } from "./stage.ts";

const browser = await launch();
after(() => browser.close());

test("a person denies a phone, then approves it and operates it", async () => {
  await using stage = new Stage(browser);
  const [phone] = (await stage.run("app", "targets")).targets;
  assert.equal((await stage.attempt("app", "attach")).error.code, "approval_required");
  const page = await stage.open();
  const request = page.getByRole("region", { name: "Approval request" });

  const denied = stage.attempt("app", "attach", "--task", "release-check");
  await request.getByText(phone.name, { exact: true }).waitFor();
  await request.getByText("release-check").waitFor();
  await picture(page, "approval");
  await request.getByRole("button", { name: "Deny" }).click();
  assert.equal((await denied).error.code, "approval_denied");
  assert.deepEqual((await stage.run("approvals", "list")).approvals, []);

  await request.waitFor({ state: "detached" });
  const approved = stage.attempt("app", "attach");
  await request.getByRole("button", { name: "Approve" }).click();
  assert.equal((await approved).ok, true);
  assert.equal((await stage.run("approvals", "list")).approvals[0].identity, phone.identity);
  await stage.click(page, "Shop");
  await stage.run("app", "expect", "--text", "Granola");
});
