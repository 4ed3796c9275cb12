// Times tapproof and mobile-mcp over MCP, interleaved, each against a test device behind a real adb server.
// The devices are simulated, so the figures are the host's share and say nothing about a phone's.
//
//   cargo build --release -p tapproof -p tapproof-adbd && npm ci && npm ci --prefix bench/android
//   node bench/android/run.ts [--bin FOLDER] [--rounds N] [--slow-dump]

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const { values: options } = parseArgs({
  options: {
    bin: { type: "string", default: join(import.meta.dirname, "../../target/release") },
    rounds: { type: "string", default: "15" },
    "slow-dump": { type: "boolean", default: false },
  },
});

/** The tab to tap, and a text that only its screen shows. The flow ends where it began. */
const FLOW = [
  ["Shop", "Croissant"],
  ["More", "Preferences"],
  ["Account", "Create account"],
  ["Notes", "Water the plants"],
] as const;

type Call = (tool: string, input: Record<string, unknown>) => Promise<string>;
type Work = Record<"snapshot" | "screenshot" | "four verified taps", () => Promise<unknown>>;

using scratch = mkdtempDisposableSync(join(tmpdir(), "tp"));
await using cleanup = new AsyncDisposableStack();

/** Starts a device and a tool's MCP server. Each tool has its own device, since only one can hold UiAutomation. */
async function serve(command: string, args: string[], env: Record<string, string>): Promise<[Call, string]> {
  const flags = options["slow-dump"] ? ["--slow-dump"] : [];
  const device = spawn(resolve(options.bin, "tapproof-adbd"), flags, { stdio: ["pipe", "pipe", "inherit"] });
  cleanup.defer(() => void device.stdin.end());
  const [line] = await once(createInterface(device.stdout), "line");
  const { serial, variables }: { serial: string; variables: Record<string, string> } = JSON.parse(line);

  const client = new Client({ name: "bench", version: "1" });
  const cwd = scratch.path;
  await client.connect(new StdioClientTransport({ command, args, cwd, env: { ...variables, ...env }, stderr: "ignore" }));
  cleanup.defer(() => client.close());
  const call: Call = async (name, input) => {
    const reply = await client.callTool({ name, arguments: input });
    const parts = reply.content as { text?: string; mimeType?: string }[];
    const text = parts.map((part) => part.text ?? part.mimeType).join("\n");
    if (reply.isError) throw new Error(`${name}: ${text}`);
    return text;
  };
  return [call, serial];
}

async function showing(reply: Promise<string>, wanted: string): Promise<string> {
  const text = await reply;
  if (!text.includes(wanted)) throw new Error(`no ${JSON.stringify(wanted)} in ${text}`);
  return text;
}

async function tapproof(): Promise<Work> {
  const [call, serial] = await serve(resolve(options.bin, "tapproof"), ["mcp"], { TAPPROOF_HOME: join(scratch.path, "home") });
  await call("attach", { id: serial });
  return {
    snapshot: () => showing(call("snapshot", {}), "Water the plants"),
    screenshot: () => showing(call("screenshot", {}), "image/"),
    "four verified taps": async () => {
      for (const [label, expectText] of FLOW) await call("tap", { label, role: "tab", expectText });
    },
  };
}

async function mobileMcp(): Promise<Work> {
  const entry = join(import.meta.dirname, "node_modules/@mobilenext/mobile-mcp/lib/index.js");
  // Its legacy mode uses the stock tools, which are all that the test device can run of another tool's.
  const [call, device] = await serve(process.execPath, [entry], { MOBILEMCP_LEGACY_ROBOT: "1", MOBILEMCP_DISABLE_TELEMETRY: "1" });
  let screen = "";
  const list = async (wanted: string): Promise<void> => {
    screen = await showing(call("mobile_list_elements_on_screen", { device }), wanted);
  };
  return {
    snapshot: () => list("Water the plants"),
    screenshot: () => showing(call("mobile_take_screenshot", { device }), "image/"),
    // At its best: one list both checks a tap and places the next, and nothing waits for the screen to rest.
    "four verified taps": async () => {
      for (const [label, wanted] of FLOW) {
        const places = screen.matchAll(new RegExp(`text="${label}".* at=(\\d+),(\\d+)`, "g"));
        const [, x, y] = [...places].at(-1) ?? [];
        await call("mobile_click_on_screen_at_coordinates", { device, x: Number(x) + 20, y: Number(y) + 20 });
        await list(wanted);
      }
    },
  };
}

/** The median, and the quartiles around it. */
function summary(times: number[]): string {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number): string => sorted[Math.round((sorted.length - 1) * share)].toFixed(1);
  return `${at(0.5)} (${at(0.25)} to ${at(0.75)})`;
}

const tools = [await tapproof(), await mobileMcp()];
console.log("| Work, in ms (simulated device) | tapproof | mobile-mcp |\n|---|---|---|");
for (const name of Object.keys(tools[0]) as (keyof Work)[]) {
  const times: number[][] = tools.map(() => []);
  // Round 0 warms up.
  for (let round = 0; round <= Number(options.rounds); round++) {
    for (const [index, tool] of tools.entries()) {
      const began = performance.now();
      await tool[name]();
      if (round > 0) times[index].push(performance.now() - began);
    }
  }
  console.log(`| ${name} | ${times.map(summary).join(" | ")} |`);
}
