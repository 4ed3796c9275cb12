import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { globSync, mkdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { countTokens } from "gpt-tokenizer";

async function connect(t) {
  const client = new Client({ name: "test", version: "1" });
  const transport = new StdioClientTransport({ command: process.env.TAPPROOF, args: ["mcp"], env: process.env });
  await client.connect(transport);
  t.after(() => client.close());
  const call = (name, args = {}, options = {}) => client.callTool({ name, arguments: args }, { timeout: 300_000, ...options });
  const text = async (...args) => {
    const result = await call(...args);
    assert.ok(!result.isError, result.content[0].text);
    return result.content[0].text;
  };
  return { client, transport, call, text };
}

const cli = (...words) => JSON.parse(spawnSync(process.env.TAPPROOF, [...words, "--json"]).stdout);

async function eventually(holds) {
  for (let tries = 0; !holds(); tries++) {
    assert.ok(tries < 600, `never happened: ${holds}`);
    await setTimeout(100);
  }
}

function writeSuite(folder, steps, expected) {
  mkdirSync(folder);
  writeFileSync(`${folder}/qa-suite.md`, "---\nsuite: S\napp_sample: true\n---\n## Test cases\n- TC-1.md\n");
  writeFileSync(`${folder}/TC-1.md`, `---\nid: TC-1\ntitle: T\n---\n## Steps\n- \`${steps}\`\n## Expected\n- \`${expected}\`\n`);
}

test("the schemas fit the budget, and no tool crosses a boundary", async (t) => {
  const { tools } = await (await connect(t)).client.listTools();
  const tokens = countTokens(JSON.stringify(tools));
  t.diagnostic(`${tools.length} tools, ${tokens} tokens`);
  assert.ok(tokens < 2500, `${tokens} tokens`);
  const names = tools.flatMap((tool) => [tool.name, ...Object.keys(tool.inputSchema.properties)]);
  assert.deepEqual(names.filter((name) => /approv|model|secret|task/i.test(name)), []);
});

test("it attaches, fills, taps and takes a screenshot", async (t) => {
  const { call, text } = await connect(t);
  assert.match(await text("attach", { id: await text("start_demo") }), /button "Add note"/);
  await text("tap", { label: "Add note" });
  assert.match(await text("fill", { label: "Note", text: "--json 東京 🗼\nline" }), /value="--json 東京 🗼\\nline"/);
  assert.match(await text("tap", { label: "Save", role: "button", expectText: ["Note saved"] }), /changed/);
  const [image, caption] = (await call("screenshot")).content;
  assert.equal(caption.text, "screen 390 by 844, scale 1");
  assert.equal(image.mimeType, "image/png");
  assert.equal(Buffer.from(image.data, "base64").toString("latin1", 1, 4), "PNG");
  const failed = await call("tap", { label: "Delete" });
  assert.ok(failed.isError && failed.content[0].text.includes("ambiguous_element"));
});

test("a bad argument is a tool error that says what to send", async (t) => {
  const { call } = await connect(t);
  for (const [name, args, advice] of [
    ["tap", { lable: "Save" }, /"lable"[^]*label: The element's label/],
    ["tap", {}, /name the element[^]*near:/],
    ["tap", { label: "Save", long: "yes" }, /boolean/],
    ["fill", { ref: "@e1" }, /needs the argument "text"/],
    ["press", { key: "warp" }, /back, home, enter/],
  ]) {
    const result = await call(name, args);
    assert.ok(result.isError);
    assert.match(result.content[0].text, advice);
  }
});

test("it runs a suite with progress, and a Fail is an error", async (t) => {
  const { call, text } = await connect(t);
  writeSuite("good", "tap --label Shop", "expect --text Coffee");
  writeSuite("bad", "tap --label Shop", "expect --text Caviar");
  const progress = [];
  assert.match(await text("qa_run", { what: ["good"] }, { onprogress: (p) => progress.push(p.message) }), /report\.html/);
  assert.ok(progress.some((message) => /TC-1 pass/i.test(message)), String(progress));
  const failed = await call("qa_run", { what: ["bad"] });
  assert.ok(failed.isError && failed.content[0].text.includes("Caviar"));
  await text("qa_launch", { suite: "good" });
  assert.match(await text("snapshot"), /Add note/);
});

test("a cancelled run frees its target and writes its report", async (t) => {
  const { call } = await connect(t);
  writeSuite("slow", "wait --text Never --timeout 100000", "expect --text Never");
  const reports = () => globSync("**/.tapproof/runs/*/report.json").length;
  const before = reports();
  const abort = new AbortController();
  const running = call("qa_run", { what: ["slow"] }, { signal: abort.signal });
  await setTimeout(100);
  await eventually(() => cli("task", "list").tasks.some((task) => task.leased));
  abort.abort();
  await assert.rejects(running);
  await eventually(() => cli("task", "list").tasks.length === 0 && reports() > before);
});

test("a killed server leaves no target running or claimed", async (t) => {
  const { text, transport } = await connect(t);
  await text("attach", { id: await text("start_demo") });
  process.kill(transport.pid, "SIGKILL");
  await eventually(() => cli("app", "targets").targets.length === 0 && cli("task", "list").tasks.length === 0);
});
