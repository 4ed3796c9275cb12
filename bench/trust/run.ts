// The trust benchmark: prose cases with known truth, on healthy and broken apps, beside a one-agent baseline.
//
//   node bench/trust/run.ts --model PROVIDER:NAME [--work DIR] [--jobs N]
//
// Each finished trial is kept under --work, so the same command resumes. docs/models.md lists the options.

import { randomUUID } from "node:crypto";
import { cpSync, existsSync, globSync, mkdirSync, mkdtempDisposableSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { install } from "../../examples/apps/install.ts";
import { site } from "../../examples/apps/site.ts";
import { django as startDjango } from "../../examples/apps/third-party.ts";
import { django, todomvc } from "./faults.ts";
import { type App, SCENARIOS, type Scenario } from "./scenarios.ts";
import { summarise } from "./summary.ts";
import { baselineOutcome, type Outcome, outcomeOf, tapproofAt, writeSuite } from "./trial.ts";

/** In the order in which they run. `from` is the trial whose route it starts with. */
const TRIALS: Record<string, { change?: "fault" | "rename"; from?: string }> = {
  healthy: {},
  again: { from: "healthy" },
  broken: { change: "fault" },
  planted: { change: "fault", from: "healthy" },
  renamed: { change: "rename", from: "healthy" },
  "no-map": {},
  "baseline-healthy": {},
  "baseline-broken": { change: "fault" },
  "baseline-again": {},
};

const { values: options } = parseArgs({
  options: {
    model: { type: "string" },
    "judge-model": { type: "string" },
    "model-url": { type: "string" },
    work: { type: "string", default: "target/trust" },
    tapproof: { type: "string", default: "target/release/tapproof" },
    jobs: { type: "string", default: "2" },
    trials: { type: "string", default: Object.keys(TRIALS).join(",") },
    set: { type: "string", default: "all" },
    only: { type: "string", default: "" },
    "rejudge-as": { type: "string" },
  },
});
const work = resolve(options.work);
const password = randomUUID();
const env = { ...process.env, TAPPROOF_HOME: join(work, "home"), ADMIN_PASSWORD: password, WRONG_PASSWORD: randomUUID(), CI: undefined };
const tapproof = tapproofAt(resolve(options.tapproof), env);
const models = (["model", "judge-model", "model-url"] as const).flatMap((name) => (options[name] ? [`--${name}`, options[name]] : []));
const chosen = SCENARIOS.filter(
  ({ id, heldOut }) => new RegExp(options.only).test(id) && options.set !== (heldOut ? "tuning" : "held-out"),
);

const folderOf = (scenario: Scenario, trial: string) => join(work, scenario.id, trial);

function result(scenario: Scenario, trial: string): Outcome | undefined {
  const file = join(folderOf(scenario, trial), "outcome.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** Keeps what a trial gave. One that could not run, or whose model or browser was out of reach, is left for the next resume. */
async function keep(scenario: Scenario, trial: string, run: (folder: string) => Promise<Outcome>): Promise<void> {
  if (result(scenario, trial)) return;
  const folder = folderOf(scenario, trial);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  try {
    const outcome = await run(folder);
    if (/model did not answer|model's server rejected|run was stopped|browser answered/.test(outcome.reason)) throw new Error(outcome.reason);
    writeFileSync(join(folder, "outcome.json"), JSON.stringify(outcome));
    console.error(`${scenario.id} ${trial}: ${outcome.verdict}, ${outcome.calls} calls. ${outcome.reason}`);
  } catch (error) {
    console.error(`${scenario.id} ${trial} did not run: ${error}`);
    process.exitCode = 1;
  }
}

/** Runs `tapproof qa …` in a folder, on the scenario's app with `change` made to it. */
async function qa(scenario: Scenario, folder: string, change: string | undefined, admin: string, args: string[]): Promise<string> {
  if (scenario.app === "pocket") {
    const { id } = JSON.parse(await tapproof(folder, "start", "demo", ...(change?.split("+").flatMap((bug) => ["--bug", bug]) ?? []), "--json"));
    return tapproof(folder, "qa", ...args, "--target", id).finally(() => tapproof(folder, "stop", id));
  }
  const isAdmin = scenario.app === "django";
  using server = await site(0, { "/": isAdmin ? django(admin, change) : todomvc(change) });
  return await tapproof(folder, "qa", ...args, "--var", `URL=${server.url}/${isAdmin ? "admin/" : ""}`);
}

/** Each app is explored once, healthy and with no model, as a project's first run would. */
async function mapOf(scenario: Scenario, admin: string): Promise<string> {
  const folder = join(work, "maps", scenario.app);
  const file = join(folder, "tests/app-map.md");
  if (!existsSync(file)) {
    writeSuite(folder, scenario, undefined);
    await qa(scenario, folder, undefined, admin, ["readiness", "tests/qa-suite.md"]);
  }
  return readFileSync(file, "utf8");
}

async function runTrials(scenario: Scenario, map: () => Promise<string>, admin: string): Promise<void> {
  for (const [trial, { change, from }] of Object.entries(TRIALS)) {
    const lacksRoute = from && result(scenario, from)?.verdict !== "pass" && trial !== "again";
    if (!options.trials.split(",").includes(trial) || lacksRoute || (from && !result(scenario, from)) || (change && !scenario[change])) continue;
    await keep(scenario, trial, async (folder) => {
      const baseline = trial.startsWith("baseline");
      if (from) cpSync(join(folderOf(scenario, from), "tests"), join(folder, "tests"), { recursive: true });
      else writeSuite(folder, scenario, baseline || trial === "no-map" ? null : await map(), baseline);
      const args = ["run", "tests/qa-suite.md", ...models, "--out", "out", "--timeout", "3600", "--json"];
      // Each first run is judged afresh, although another trial may have left the same record.
      const json = await qa(scenario, folder, change && scenario[change], admin, from ? args : [...args, "--rejudge"]);
      return (baseline ? baselineOutcome : outcomeOf)(json, join(folder, "out"));
    });
  }
}

async function eachScenario(run: (scenario: Scenario) => Promise<void>): Promise<void> {
  const queue = chosen.values();
  await Promise.all(Array.from({ length: Number(options.jobs) }, async () => {
    for (const scenario of queue) await run(scenario);
  }));
}

mkdirSync(work, { recursive: true });
if (options["rejudge-as"]) {
  await eachScenario(async (scenario) => {
    if (!result(scenario, "broken")) return;
    await keep(scenario, `judge-${options["rejudge-as"]}`, async (folder) => {
      cpSync(join(folderOf(scenario, "broken"), "out"), join(folder, "out"), { recursive: true });
      return outcomeOf(await tapproof(process.cwd(), "qa", "judge", join(folder, "out"), ...models, "--json"), join(folder, "out"));
    });
  });
} else if (options.model) {
  if (chosen.some(({ app }) => app !== "pocket")) install(resolve(import.meta.dirname, "../../examples"));
  using data = mkdtempDisposableSync(join(tmpdir(), "tapproof-trust-"));
  using admin = chosen.some(({ app }) => app === "django") ? await startDjango(data.path, 0, password) : null;
  const examined = join(work, "exam.txt");
  if (options.trials.split(",").includes("healthy") && !existsSync(examined)) writeFileSync(examined, await tapproof(work, "qa", "check-model", ...models));
  const maps = new Map<App, Promise<string>>();
  const url = admin?.url ?? "";
  await eachScenario((scenario) => runTrials(scenario, () => maps.getOrInsertComputed(scenario.app, () => mapOf(scenario, url)), url));
}
const judges = globSync("*/judge-*", { cwd: work }).map((path) => path.replace(/.*judge-/, ""));
summarise(chosen, result, [...new Set(judges)]);
