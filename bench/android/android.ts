// Times tapproof beside agent-device and mobile-mcp, against test devices behind real adb servers.
// The devices are simulated, so the figures are the host's share and say nothing about a phone's.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { race, versus, versusTable } from "../speed/measure.ts";
import { Devices, QUIET_MS, showing, type Tool } from "./tools.ts";

/** A tab, and a control that only its screen has. The flow ends where it began. */
const FLOW = [
  ["Shop", "Catalog"],
  ["Chat", "Send"],
  ["Account", "Create account"],
  ["Notes", "Add note"],
] as const;

/** Android's `uiautomator dump` waits this long without an event before it reads. */
const DUMP_IDLE_MS = 1000;

async function fourTaps(tool: Tool): Promise<void> {
  for (const [tab, text] of FLOW) await tool.tap(tab, text);
}

/** The test device that lies beside the binary, or else a new build of it. */
function testDevice(binary: string): string {
  const [beside, root] = [join(dirname(binary), "tapproof-adbd"), join(import.meta.dirname, "../..")];
  if (existsSync(beside)) return beside;
  execFileSync("cargo", ["build", "--release", "--package", "tapproof-adbd"], { cwd: root, stdio: ["ignore", 2, 2] });
  return join(root, "target/release/tapproof-adbd");
}

/** Prints the table. It needs `adb` on the PATH. */
export async function android({ binary, rounds }: { binary: string; rounds: number }): Promise<void> {
  // Not `npm ci`: the lock file lacks mobile-mcp's optional binaries for other systems, which go unused.
  const install = ["install", "--no-save", "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", install, { cwd: import.meta.dirname, stdio: ["ignore", 2, 2] });
  await using devices = new Devices(testDevice(binary));
  const ours = await devices.tapproof(binary);
  const alike = { "agent-device": await devices.agentDevice(QUIET_MS), "mobile-mcp": await devices.mobileMcp({ quietMs: QUIET_MS }) };
  const unlike = {
    "agent-device, its default 500 ms": await devices.agentDevice(),
    "mobile-mcp, each dump waiting 1 s as Android's does": await devices.mobileMcp({ dumpMs: DUMP_IDLE_MS }),
    "mobile-mcp, not waiting at all": await devices.mobileMcp({}),
  };

  async function compare(name: string, work: (tool: Tool) => Promise<unknown>, peers: Record<string, Tool>, target?: number) {
    const contenders = Object.entries({ ours, ...peers }).map(([who, tool]) => [who, { run: () => work(tool) }] as const);
    const times = await race(rounds, Object.fromEntries(contenders), 1);
    for (const peer of Object.keys(peers)) versus(name, times.ours, peer, times[peer], target);
  }

  versusTable("Android, host side (simulated device)");
  await compare("Snapshot", (tool) => showing(tool.snapshot(), "Water the plants"), alike, 2);
  await compare("Screenshot", (tool) => tool.screenshot(), alike, 2);
  await compare(`Four taps, each verified on a screen still for ${QUIET_MS} ms`, fourTaps, alike, 2);
  await compare("The same taps, the peer waiting otherwise", fourTaps, unlike);
}
