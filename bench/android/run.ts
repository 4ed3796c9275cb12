// Times tapproof and mobile-mcp over MCP, interleaved, each against a test device behind a real adb server.
// The devices are simulated, so the figures are the host's share and say nothing about a phone's.
//
//   cargo build --release -p tapproof -p tapproof-adbd && npm ci --prefix bench/android
//   node bench/android/run.ts [--bin FOLDER] [--rounds N] [--slow-dump] 2>/dev/null
//
// mobile-mcp logs every reply to standard error.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";

import { connect, type Mcp } from "../speed/mcp.ts";
import { race, versus, versusTable } from "../speed/measure.ts";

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

type Work = Record<"snapshot" | "screenshot" | "four verified taps", () => Promise<unknown>>;

using scratch = mkdtempDisposableSync(join(tmpdir(), "tp"));
await using cleanup = new AsyncDisposableStack();

/** Starts a device and a tool's MCP server. Each tool has its own device, since only one can hold UiAutomation. */
async function serve(command: string, args: string[], env: Record<string, string>): Promise<[Mcp["call"], string]> {
  const flags = options["slow-dump"] ? ["--slow-dump"] : [];
  const device = spawn(resolve(options.bin, "tapproof-adbd"), flags, { stdio: ["pipe", "pipe", "inherit"] });
  cleanup.defer(() => void device.stdin.end());
  const [line] = await once(createInterface(device.stdout), "line");
  const { serial, variables }: { serial: string; variables: Record<string, string> } = JSON.parse(line);

  const server = cleanup.use(await connect([command, ...args], scratch.path, { ...variables, ...env }));
  return [(name, input) => server.call(name, input), serial];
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
    screenshot: () => call("screenshot", {}),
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
    screenshot: () => call("mobile_take_screenshot", { device }),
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

const [ours, theirs] = [await tapproof(), await mobileMcp()];
versusTable("Android, host side (simulated device)");
for (const name of Object.keys(ours) as (keyof Work)[]) {
  const times = await race(Number(options.rounds), { ours: { run: ours[name] }, theirs: { run: theirs[name] } }, 1);
  versus(name, times.ours, "mobile-mcp", times.theirs, 2);
}
