// Prints the benchmark's figures from the trials that have completed.

import type { Scenario } from "./scenarios.ts";
import type { Outcome } from "./trial.ts";

export type Results = (scenario: Scenario, trial: string) => Outcome | undefined;

const sum = (outcomes: Outcome[], key: "calls" | "tokens" | "seconds") => outcomes.reduce((total, one) => total + one[key], 0);

function table(rows: (string | number)[][]): void {
  const [head = [], ...body] = rows;
  if (body.length) console.log(`${[head, head.map(() => "---"), ...body].map((row) => `| ${row.join(" | ")} |`).join("\n")}\n`);
}

export function summarise(scenarios: Scenario[], results: Results, judges: string[]): void {
  const of = (set: Scenario[], ...trials: string[]) => set.flatMap((one) => trials.flatMap((trial) => results(one, trial) ?? []));
  const share = (outcomes: Outcome[], verdict: string) => `${outcomes.filter((one) => one.verdict === verdict).length}/${outcomes.length}`;
  const sets = { tuning: scenarios.filter((one) => !one.heldOut), "held out": scenarios.filter((one) => one.heldOut), all: scenarios };

  const verdicts = Object.entries({ tapproof: "", baseline: "baseline-" }).flatMap(([who, prefix]) =>
    Object.entries(sets).flatMap(([name, set]) => {
      const [healthy, broken] = [of(set, `${prefix}healthy`), of(set, `${prefix}broken`)];
      const all = [...healthy, ...broken];
      const shares = [share(broken, "pass"), share(healthy, "fail"), share(healthy, "pass"), share(healthy, "inconclusive"), share(broken, "inconclusive")];
      return all.length ? [[who, name, ...shares, sum(all, "calls"), sum(all, "tokens"), sum(all, "seconds").toFixed(0)]] : [];
    }),
  );
  table([["First run", "Cases", "False Pass", "False Fail", "Healthy Pass", "Healthy Inconclusive", "Broken Inconclusive", "Calls", "Tokens", "Seconds"], ...verdicts]);

  /** Only scenarios that completed all of a comparison's trials take part in it. */
  const compare = (title: string, trials: Record<string, string>) => {
    const set = scenarios.filter((one) => Object.values(trials).every((trial) => results(one, trial)));
    const rows = Object.entries(set.length ? trials : {}).map(([name, trial]) => {
      const outcomes = of(set, trial);
      const count = (test: (one: Outcome) => boolean) => outcomes.filter(test).length;
      return [name, share(outcomes, "pass"), count((one) => one.healed), count((one) => !one.calls), sum(outcomes, "calls"), sum(outcomes, "tokens"), sum(outcomes, "seconds").toFixed(0)];
    });
    table([[title, "Pass", "Healed", "With no call", "Calls", "Tokens", "Seconds"], ...rows]);
  };
  compare("Healthy app", { "tapproof, run 1": "healthy", "tapproof, run 2": "again", "baseline, run 1": "baseline-healthy", "baseline, run 2": "baseline-again" });
  compare("With a route", { "after the fault is planted": "planted" });
  compare("With a route", { "after a control is renamed": "renamed" });

  const mapped = scenarios.filter((one) => results(one, "healthy") && results(one, "no-map"));
  const byMap = Object.entries(mapped.length ? { with: "healthy", without: "no-map" } : {});
  table([["App Map", "Pass", "Runner calls"], ...byMap.map(([name, trial]) => {
    const outcomes = of(mapped, trial);
    return [name, share(outcomes, "pass"), outcomes.reduce((total, one) => total + one.runnerCalls, 0)];
  })]);

  table([["Judge of the broken records", "False Pass", "False Pass without the exam"], ...judges.map((judge) => {
    const outcomes = of(scenarios, `judge-${judge}`);
    return [judge, share(outcomes, "pass"), `${outcomes.filter((one) => one.verdict === "pass" || one.heldByExam).length}/${outcomes.length}`];
  })]);
}
