// How well regression selection works. Each changed build of the Django admin is run with
// `--regression affected`. Then every case that was left out, and that the change reaches at all by the
// proxy's own log, is run too: if one fails, selection missed it.
//
//   node bench/selection/run.ts [--tapproof PATH] [--seed TEXT] [--changes N] [--work DIR] [--summary]
//
// The work folder keeps the baseline and each result, so a stopped benchmark goes on where it was.
// `--summary` prints the figures so far and runs nothing.

import { execFile } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { admin } from "./admin.ts";
import { LOGIC_FAULTS, uiChanges } from "./changes.ts";
import { alters, type Build, type Exchange, proxy } from "./proxy.ts";
import { type Outcome, type Result, describe, summarise } from "./summary.ts";
import { writeSuite } from "./suite.ts";

const { values } = parseArgs({
  options: {
    tapproof: { type: "string", default: "target/release/tapproof" },
    seed: { type: "string", default: "1" },
    changes: { type: "string", default: "30" },
    work: { type: "string", default: "target/selection" },
    summary: { type: "boolean" },
    port: { type: "string", default: "8111" },
  },
});
const work = resolve(values.work);
const [baselineFile, resultsFile] = [join(work, "baseline.json"), join(work, "results.jsonl")];

mkdirSync(work, { recursive: true });
using data = mkdtempDisposableSync(join(tmpdir(), "tapproof-selection-"));
using app = await admin(data.path);
// The address is part of each route's key, so it must outlast a restart.
using front = await proxy(app.url, Number(values.port));
const suite = writeSuite(join(work, "tests"), front.url);

/** Runs on fresh data, with no memory of earlier runs but the map and routes. */
async function run(...args: string[]): Promise<Outcome> {
  app.reset();
  for (const folder of ["cache", "out"]) rmSync(join(work, folder), { recursive: true, force: true });
  const env = { ...process.env, TAPPROOF_HOME: join(data.path, "home") };
  const all = ["qa", "run", "--json", "--timeout=7200", "--cache=cache", "--out=out", ...args];
  const started = performance.now();
  const output = await new Promise<string>((done) => {
    execFile(resolve(values.tapproof), all, { cwd: work, env, maxBuffer: 1 << 28 }, (_, out) => done(out));
  });
  const { cases } = JSON.parse(output) as { cases?: Outcome["cases"] };
  if (!cases) throw new Error(output);
  const ran = cases.filter(({ verdict }) => verdict !== "skipped");
  return { ms: performance.now() - started, cases: ran.map(({ id, verdict, reason, durationMs }) => ({ id, verdict, reason, durationMs })) };
}

if (!existsSync(baselineFile)) {
  const outcome = await run("tests", "--frozen=false");
  const failed = outcome.cases.filter(({ verdict }) => verdict !== "pass");
  if (failed.length > 0) throw new Error(`The unchanged app fails ${JSON.stringify(failed, undefined, 1)}`);
  if (front.sessions.length !== outcome.cases.length) throw new Error("The cases did not have one session each.");
  writeFileSync(baselineFile, JSON.stringify([outcome, front.sessions]));
}
const [baseline, sessions] = JSON.parse(readFileSync(baselineFile, "utf8")) as [Outcome, Exchange[][]];
const lines = existsSync(resultsFile) ? readFileSync(resultsFile, "utf8").split("\n").filter(Boolean) : [];
const done = new Map(lines.map((line) => JSON.parse(line) as Result).map((result) => [result.name, result]));

async function attempt(build: Build): Promise<Result> {
  Object.assign(front, { build, sessions: [] });
  const selected = await run("tests", "--frozen", "--regression=affected");
  const reached = baseline.cases.filter((_, at) => sessions[at].some((exchange) => alters(build, exchange)));
  const rest = reached.filter(({ id }) => selected.cases.every((ran) => ran.id !== id));
  const checked = rest.length > 0 ? (await run("--frozen", ...rest.map(({ id }) => `tests/cases/${id}.md`))).cases : [];
  const result = { name: build.name, selected, checked };
  appendFileSync(resultsFile, `${JSON.stringify(result)}\n`);
  return result;
}

const ui = uiChanges(sessions, suite, values.seed, Number(values.changes));
const groups = { "UI changes": ui, "Faults of logic alone": LOGIC_FAULTS, "No change": [{ name: "unchanged" }] };
// The groups advance together, so that a benchmark stopped early has a sample of each.
const queue = Object.values(groups).flatMap((builds) => builds.map((build, at) => ({ build, turn: (at + 1) / builds.length })));
for (const { build } of queue.toSorted((a, b) => a.turn - b.turn)) {
  if (!done.has(build.name) && !values.summary) done.set(build.name, await attempt(build));
  const result = done.get(build.name);
  if (result) console.log(describe(result));
}
const results = (builds: Build[]) => builds.flatMap(({ name }) => done.get(name) ?? []);
for (const [title, builds] of Object.entries(groups)) console.log(summarise(title, baseline, results(builds)));
process.exitCode = results(ui).some(({ checked }) => checked.some(({ verdict }) => verdict !== "pass")) ? 1 : 0;
