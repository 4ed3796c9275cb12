// How well regression selection works: for each changed build of the Django admin, the cases that
// `--regression affected` runs are compared with the cases that fail when the whole suite runs.
//
//   node bench/selection/run.ts [--tapproof PATH] [--seed TEXT] [--changes N] [--results FILE]
//
// Each build's result is added to the results file, and a build that is already there is not run again.

import { execFile } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { admin, PASSWORD } from "./admin.ts";
import { LOGIC_FAULTS, uiChanges } from "./changes.ts";
import { type Build, proxy } from "./proxy.ts";
import { writeSuite } from "./suite.ts";

interface Outcome {
  ran: string[];
  broken: string[];
  seconds: number;
}
interface Result {
  name: string;
  selected: Outcome;
  whole: Outcome;
}

const { values } = parseArgs({
  options: {
    tapproof: { type: "string", default: "target/release/tapproof" },
    seed: { type: "string", default: "1" },
    changes: { type: "string", default: "30" },
    results: { type: "string", default: "target/selection.jsonl" },
  },
});

using work = mkdtempDisposableSync(join(tmpdir(), "tapproof-selection-"));
mkdirSync(join(work.path, "app"));
using app = await admin(join(work.path, "app"));
using front = await proxy(app.url);
const suite = writeSuite(join(work.path, "tests"), front.url);

/** Runs the suite on fresh data, with no memory of earlier runs but the map and routes. */
async function run(...flags: string[]): Promise<Outcome> {
  app.reset();
  rmSync(join(work.path, ".tapproof"), { recursive: true, force: true });
  const env = { ...process.env, CI: "", TAPPROOF_HOME: join(work.path, "home"), ADMIN_PASSWORD: PASSWORD, WRONG_PASSWORD: "not-the-password" };
  const args = ["qa", "run", "tests/qa-suite.md", "--json", "--timeout", "3600", ...flags];
  const started = performance.now();
  const output = await new Promise<string>((done) => {
    execFile(resolve(values.tapproof), args, { cwd: work.path, env, maxBuffer: 1 << 28 }, (_, out) => done(out));
  });
  const seconds = (performance.now() - started) / 1000;
  const { cases } = JSON.parse(output) as { cases?: { id: string; verdict: string }[] };
  if (!cases) throw new Error(output);
  const ran = cases.filter(({ verdict }) => verdict !== "skipped");
  const broken = ran.filter(({ verdict }) => verdict !== "pass");
  return { ran: ran.map(({ id }) => id), broken: broken.map(({ id }) => id), seconds };
}

const baseline = await run();
if (baseline.broken.length > 0) throw new Error(`The unchanged app fails ${baseline.broken.join(", ")}.`);
const changes = uiChanges(front.served, suite, values.seed, Number(values.changes));
const lines = existsSync(values.results) ? readFileSync(values.results, "utf8").split("\n").filter(Boolean) : [];
const done = new Map(lines.map((line) => JSON.parse(line) as Result).map((result) => [result.name, result]));
const missed = ({ selected, whole }: Result) => whole.broken.filter((id) => !selected.ran.includes(id));

async function measure(builds: Build[]): Promise<Result[]> {
  const results = [];
  for (const build of builds) {
    let result = done.get(build.name);
    if (!result) {
      front.build = build;
      result = { name: build.name, selected: await run("--frozen", "--regression", "affected"), whole: await run("--frozen") };
      appendFileSync(values.results, `${JSON.stringify(result)}\n`);
    }
    const { selected, whole } = result;
    const times = `${selected.seconds.toFixed(0)} s of ${whole.seconds.toFixed(0)} s`;
    console.log(`${build.name}: breaks ${whole.broken.length}, runs ${selected.ran.length}, misses ${missed(result).length}, ${times}`);
    results.push(result);
  }
  return results;
}

function summarise(title: string, results: Result[]): void {
  const sum = (figure: (result: Result) => number) => results.reduce((total, result) => total + figure(result), 0);
  const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}%`;
  const [selected, whole] = [sum((result) => result.selected.seconds), sum((result) => result.whole.seconds)];
  console.log(`\n${title}: ${results.length}, on ${baseline.ran.length} cases`);
  console.log(`  that break a case: ${sum((result) => Number(result.whole.broken.length > 0))}`);
  console.log(`  of those, with no failure in the selected run: ${sum((result) => Number(result.whole.broken.length > 0 && result.selected.broken.length === 0))}`);
  console.log(`  broken cases: ${sum((result) => result.whole.broken.length)}, of which left out: ${sum((result) => missed(result).length)}`);
  console.log(`  share of the suite run: ${percent(sum((result) => result.selected.ran.length), results.length * baseline.ran.length)}`);
  console.log(`  time: ${selected.toFixed(0)} s against ${whole.toFixed(0)} s, ${percent(whole - selected, whole)} saved\n`);
}

summarise("No change", await measure([{ name: "unchanged" }]));
const ui = await measure(changes);
summarise("UI changes", ui);
summarise("Faults of logic alone", await measure(LOGIC_FAULTS));
process.exitCode = ui.some((result) => missed(result).length > 0) ? 1 : 0;
