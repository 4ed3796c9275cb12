// Timing contenders in turn, and the rows of the table.

import { setTimeout as sleep } from "node:timers/promises";

/** `before` is not timed. A `run` that gives a number has timed itself. */
export interface Contender {
  before?: () => Promise<unknown>;
  run: () => Promise<unknown>;
}

export type Times = number[];

const WARM_UP = 2;

/** Runs each contender once a round, starting with another each time, so that drift falls on all alike. */
export async function race<Name extends string>(
  rounds: number,
  contenders: Record<Name, Contender>,
  warmUp = WARM_UP,
): Promise<Record<Name, Times>> {
  const entries = Object.entries<Contender>(contenders).map(([name, contender]) => ({ name, contender, times: [] as Times }));
  for (let round = 0; round < warmUp + rounds; round++) {
    const first = round % entries.length;
    for (const { contender, times } of [...entries.slice(first), ...entries.slice(0, first)]) {
      await contender.before?.();
      // The pause lets the last contender's browser finish drawing, and varies the phase of the frame clock.
      await sleep(40 + Math.random() * 20);
      const began = performance.now();
      const own = await contender.run();
      if (round >= warmUp) times.push(typeof own === "number" ? own : performance.now() - began);
    }
  }
  return Object.fromEntries(entries.map(({ name, times }) => [name, times])) as Record<Name, Times>;
}

function quantile(times: Times, share: number): number {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (sorted.length - 1) * share;
  return sorted[Math.floor(at)] + (sorted[Math.ceil(at)] - sorted[Math.floor(at)]) * (at % 1);
}

export const median = (times: Times): number => quantile(times, 0.5);

export const figure = (value: number): string => (value < 100 ? value.toFixed(1) : Math.round(value).toLocaleString("en"));

/** The median, with the middle half of the runs in brackets. */
export const spread = (times: Times): string =>
  `${figure(median(times))} (${figure(quantile(times, 0.25))}–${figure(quantile(times, 0.75))})`;

export const row = (...cells: string[]): void => console.log(`| ${cells.join(" | ")} |`);

export function table(title: string, ...columns: string[]): void {
  console.log(`\n### ${title}\n`);
  row(...columns);
  row(...columns.map(() => "---"));
}

export const verdict = (target: string, met: boolean): string => `${target}: ${met ? "met" : "**missed**"}`;

export const versusTable = (title: string): void => table(title, "Work", "tapproof, ms", "Peer", "Peer, ms", "Ratio", "Target");

export function versus(work: string, ours: Times, peer: string, theirs: Times, target?: number): void {
  const ratio = median(theirs) / median(ours);
  row(work, spread(ours), peer, spread(theirs), `${ratio.toFixed(ratio < 10 ? 2 : 0)}x`, target ? verdict(`${target}x`, ratio >= target) : "");
}
