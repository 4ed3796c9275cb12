// Reproduces the tables of docs/performance.md, on Linux with Chromium and adb.
//
//   node bench/speed/run.ts [PART…] [--rounds 15] [--binary PATH]
//
// It installs the peers and pages from their registries and, unless a binary is named, builds tapproof.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { install } from "../../examples/apps/install.ts";
import { android } from "../android/android.ts";
import { floor, idle, snapshot } from "./commands.ts";
import { bytes, flow, mcp } from "./flow.ts";
import { miniwob } from "./miniwob.ts";
import { Rig } from "./rig.ts";
import { scale } from "./scale.ts";
import { suite } from "./suite.ts";
import { wrong } from "./wrong.ts";

const root = join(import.meta.dirname, "../..");

async function map(): Promise<void> {
  execFileSync("cargo", ["run", "--quiet", "--release", "--package", "tapproof-map", "--example", "timing"], { cwd: root, stdio: "inherit" });
}

async function mirror(rig: Rig): Promise<void> {
  if (!existsSync(join(root, "node_modules"))) execFileSync("npm", ["ci"], { cwd: root, stdio: ["ignore", 2, 2] });
  console.log("\n### The panel's mirror\n");
  execFileSync(process.execPath, ["bench/panel/mirror.ts"], { cwd: root, env: { ...process.env, TAPPROOF_BIN: rig.binary }, stdio: "inherit" });
}

const PARTS: Record<string, (rig: Rig) => Promise<void>> = { flow, mcp, suite, bytes, snapshot, floor, idle, wrong, miniwob, scale, map, android, mirror };

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "15" }, binary: { type: "string" } },
});
if (positionals.some((part) => !(part in PARTS)) || !(Number(values.rounds) >= 1)) {
  console.error(`The parts are ${Object.keys(PARTS).join(", ")}; --rounds is at least 1.`);
  process.exit(2);
}

install(join(root, "examples"));
// Only MiniWoB++'s pages are needed, not the libraries that drive them.
install(import.meta.dirname, ["--no-deps"]);
if (!values.binary) execFileSync("cargo", ["build", "--release", "--package", "tapproof"], { cwd: root, stdio: ["ignore", 2, 2] });

await using rig = new Rig(resolve(values.binary ?? join(root, "target/release/tapproof")), Number(values.rounds));
await rig.prepare();
console.log(`${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}; ${rig.browser}; Node.js ${process.version}`);
for (const part of positionals.length > 0 ? positionals : Object.keys(PARTS)) await PARTS[part](rig);
