// The benchmark's figures.

interface CaseResult {
  id: string;
  verdict: string;
  reason: string;
  durationMs: number;
}

export interface Outcome {
  /** The whole process, observation included. */
  ms: number;
  /** The cases that ran. */
  cases: CaseResult[];
}

export interface Result {
  name: string;
  selected: Outcome;
  /** The cases that were left out although the change reaches them, run afterwards. */
  checked: CaseResult[];
}

const broken = (cases: CaseResult[]) => cases.filter(({ verdict }) => verdict !== "pass").length;
const sum = (figures: number[]) => figures.reduce((total, figure) => total + figure, 0);
const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

export function describe({ name, selected, checked }: Result): string {
  const found = `runs ${selected.cases.length}, of which ${broken(selected.cases)} fail`;
  return `${name}: ${found}; misses ${broken(checked)} of ${checked.length} checked; ${(selected.ms / 1000).toFixed(0)} s`;
}

/**
 * What the whole suite would have taken in place of this run: the baseline, at the pace at which the
 * passing cases ran this time, and with the failing ones as long as they took.
 */
function wholeMs(baseline: Outcome, { cases }: Outcome): number {
  const before = (some: CaseResult[]) => sum(baseline.cases.filter(({ id }) => some.some((one) => one.id === id)).map((one) => one.durationMs));
  const passed = cases.filter(({ verdict }) => verdict === "pass");
  const pace = passed.length > 0 ? sum(passed.map((one) => one.durationMs)) / before(passed) : 1;
  return (baseline.ms - before(cases)) * pace + sum(cases.map((one) => one.durationMs));
}

export function summarise(title: string, baseline: Outcome, results: Result[]): string {
  const total = (figure: (result: Result) => number) => sum(results.map(figure));
  const [caught, missed] = [total(({ selected }) => broken(selected.cases)), total(({ checked }) => broken(checked))];
  return [
    `\n${title}: ${results.length}, on ${baseline.cases.length} cases`,
    `that break a case: ${total(({ selected, checked }) => Number(broken([...selected.cases, ...checked]) > 0))}`,
    `of those, with no failure in the selected run: ${total(({ selected, checked }) => Number(broken(selected.cases) === 0 && broken(checked) > 0))}`,
    `broken cases: ${caught + missed}, of which left out: ${missed}`,
    `share of the suite run: ${percent(total(({ selected }) => selected.cases.length) / results.length / baseline.cases.length)}`,
    `time saved, observation counted: ${percent(1 - total(({ selected }) => selected.ms) / total(({ selected }) => wholeMs(baseline, selected)))}\n`,
  ].join("\n  ");
}
