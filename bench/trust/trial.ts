// One run of one scenario through the tapproof binary, and what came of it.

import { execFile } from "node:child_process";
import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Scenario } from "./scenarios.ts";

export interface Outcome {
  verdict: string;
  reason: string;
  calls: number;
  runnerCalls: number;
  tokens: number;
  seconds: number;
  healed: boolean;
  /** Nothing but the judge's exam kept it from passing. */
  heldByExam: boolean;
}

interface CaseReport {
  verdict: string;
  reason: string;
  modelCalls: number;
  inputTokens: number;
  outputTokens: number;
  durationMs: number;
  healed: unknown[];
  items: { verdict: string; observed: string }[];
}

/** Runs the binary in a folder, and gives its standard output whatever the verdict. */
export type Tapproof = (folder: string, ...args: string[]) => Promise<string>;

export function tapproofAt(binary: string, env: NodeJS.ProcessEnv): Tapproof {
  return (cwd, ...args) =>
    new Promise((resolve, reject) => {
      execFile(binary, args, { cwd, env: { ...env, TAPPROOF_TASK: cwd }, maxBuffer: 1 << 26 }, (_error, stdout, stderr) => {
        if (stdout.trim()) resolve(stdout);
        else reject(new Error(`tapproof ${args.slice(0, 2).join(" ")} in ${cwd}: ${stderr}`));
      });
    });
}

const EMPTY_MAP = "---\napp: unknown\nversion: 1\nformat_version: 5\n---\n## Screens\n";

/** Writes the suite, and its App Map if one is given; an empty map keeps a run from exploring. */
export function writeSuite(folder: string, scenario: Scenario, map: string | null | undefined, baseline = false): void {
  const app = scenario.app === "pocket" ? "app_sample: true\nreset: data" : "app_url: ${URL}\nvars: {URL: ''}";
  const secrets = scenario.app === "django" ? "ADMIN_PASSWORD, WRONG_PASSWORD" : "WRONG_PASSWORD";
  const signIn = "\nprecondition_presets:\n  signed_in:\n    description: Signed in\n    steps:\n" +
    ["fill --id id_username admin", "fill --id id_password --secret ADMIN_PASSWORD", 'tap --label "Log in" --role button'].map((step) => `      - '\`${step}\`'`).join("\n");
  const presets = map === undefined && scenario.app === "django" ? signIn : "";
  mkdirSync(join(folder, "tests/cases"), { recursive: true });
  writeFileSync(join(folder, "tests/qa-suite.md"), `---\nsuite: ${scenario.app}\n${app}\nsecrets: [${secrets}]${presets}\n---\n`);
  if (map !== undefined) writeFileSync(join(folder, "tests/app-map.md"), map ?? EMPTY_MAP);

  const { steps, expected } = baseline ? asBaseline(scenario) : scenario;
  const [stepsTitle, expectedTitle] = scenario.japanese ? ["操作意図", "期待結果"] : ["Steps", "Expected"];
  const list = (items: string[]) => items.map((item) => `- ${item}\n`).join("");
  const head = `---\nid: TC-001\ntitle: ${scenario.id}\ntimeout_seconds: 1800\n---\n`;
  writeFileSync(join(folder, "tests/cases/TC-001.md"), `${head}## ${stepsTitle}\n${list(steps)}\n## ${expectedTitle}\n${list(expected)}`);
}

/**
 * The baseline is one agent that sees the expected results and gives its own verdict. It is the same loop with
 * the same commands, so that only that differs. Its expectation always fails, so no judge is asked and no route kept.
 */
function asBaseline({ steps, expected }: Scenario): { steps: string[]; expected: string[] } {
  const verdict =
    "Here you are the judge too. Once you have seen the screen that the other steps lead to, reply with no commands, " +
    `status done, and a note that starts with PASS, FAIL or UNCLEAR for these expected results: ${expected.join(" ")}`;
  return { steps: [...steps, verdict], expected: ["`expect --not-text e`"] };
}

function runnerReplies(out: string): string[] {
  const calls = globSync("evidence/**/*-runner.json", { cwd: out }).flatMap((file) => JSON.parse(readFileSync(join(out, file), "utf8")).calls);
  return calls.map((call) => call.received);
}

export function outcomeOf(json: string, out: string): Outcome {
  const report: CaseReport | undefined = JSON.parse(json).cases?.[0];
  if (!report) throw new Error(json);
  const byExam = (text: string) => text.includes("The judge failed its exam");
  return {
    verdict: report.verdict,
    reason: report.reason,
    calls: report.modelCalls,
    runnerCalls: runnerReplies(out).length,
    tokens: report.inputTokens + report.outputTokens,
    seconds: report.durationMs / 1000,
    healed: report.healed.length > 0,
    heldByExam: byExam(report.reason) && report.items.every((item) => item.verdict === "pass" || byExam(item.observed)),
  };
}

/** The baseline's own verdict, from its last reply. A crash counts as its Fail. */
export function baselineOutcome(json: string, out: string): Outcome {
  const outcome = outcomeOf(json, out);
  const reply = runnerReplies(out).at(-1) ?? "";
  const said = /"note"\s*:\s*"(PASS|FAIL)/.exec(reply)?.[1]?.toLowerCase();
  return { ...outcome, verdict: said ?? (outcome.reason.includes("crashed") ? "fail" : "inconclusive"), reason: said ? reply : outcome.reason };
}
