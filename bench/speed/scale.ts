// Each job at its usual size and at ten times that, to see that cost grows no faster than the work.

import { type Contender, median, race, row, spread, table } from "./measure.ts";
import { html, type Rig, rows } from "./rig.ts";
import { quote } from "./shell.ts";

/** After a tap, shows the time at a moment that no timer of the tap's announces. */
const alarm = html(
  (size) => `<button onclick="said.textContent = ''; setTimeout(() => (said.textContent = 'Rang at ' + Date.now()), 600)">Arm</button>
    <p id=said></p>${"<p>A line of text</p>".repeat(Number(size))}`,
);

function mapOf(screens: number, label: string): string {
  const element = (screen: number, n: number) => `  - [HIGH, 2027-01-05] Button "${n === 0 ? label : "Open"} ${screen}.${n}"`;
  const screen = (_: unknown, at: number) =>
    `### Screen ${at} [verified: 2027-01-05]\n- **Operable elements**:\n${Array.from({ length: 10 }, (__, n) => element(at, n)).join("\n")}\n`;
  return `---\napp: Shop\nversion: 1\nformat_version: 5\n---\n## Screens\n\n${Array.from({ length: screens }, screen).join("\n")}`;
}

export async function scale(rig: Rig): Promise<void> {
  const origin = await rig.serve({ "/rows/": rows, "/alarm/": alarm });
  await using tools = new AsyncDisposableStack();
  const tapproof = (...words: string[]) => rig.shell.run(quote([rig.binary, ...words]));
  const open = async (path: string) => tools.use(await rig.tapproof(`${origin}/${path}`));
  const casesOf = (name: string, count: number) => {
    for (let n = 1; n <= count; n++) {
      rig.write(`${name}/cases/TC-${n}.md`, '## Steps\n- `tap --label Shop --role tab`\n\n## Expected\n- `expect --text Coffee`\n');
    }
    return rig.write(`${name}/qa-suite.md`, "---\nsuite: Shop\napp_sample: true\n---\n");
  };

  table("Growth", "Work", "Usual size", "ms", "Ten times that, ms", "Growth");
  const grow = async (work: string, size: number, unit: string, job: (size: number) => Promise<Contender>) => {
    const { usual, large } = await race(Math.ceil(rig.rounds / 2), { usual: await job(size), large: await job(size * 10) }, 1);
    row(work, `${size.toLocaleString("en")} ${unit}`, spread(usual), spread(large), `${(median(large) / median(usual)).toFixed(1)}x`);
  };

  await grow("`attach`", 500, "elements", async (size) => {
    const page = await open(`rows/${size}`);
    return { before: () => page.run("detach"), run: () => page.run("attach", page.id) };
  });
  await grow("`screenshot`", 500, "elements", async (size) => {
    const page = await open(`rows/${size}`);
    return { run: () => page.run("screenshot", "--output", "page.png") };
  });
  await grow("`wait`, from the change to the exit", 500, "elements", async (size) => {
    const page = await open(`alarm/${size}`);
    const run = async () => {
      await page.run("expect", "--text", "Rang at");
      const ended = performance.timeOrigin + performance.now();
      return ended - Number(/Rang at (\d+)/.exec(await page.run("snapshot"))?.[1]);
    };
    return { before: () => page.run("tap", "--label", "Arm"), run };
  });
  await grow("`fill`, in lines of 50", 1000, "characters", async (size) => {
    const page = await open("rows/50");
    const text = `${"word ".repeat(9)}last\n`.repeat(size / 50);
    return { before: () => page.run("fill", "--label", "Notes", ""), run: () => page.run("fill", "--label", "Notes", text) };
  });
  await grow("`qa plan`", 1000, "cases", async (size) => {
    const suite = casesOf(`plan-${size}`, size);
    return { run: () => tapproof("qa", "plan", suite) };
  });
  await grow("`qa diff`", 20, "screens", async (size) => {
    const maps = ["Buy", "Order"].map((label) => rig.write(`maps/${size}-${label}.md`, mapOf(size, label)));
    return { run: () => tapproof("qa", "diff", ...maps) };
  });
  await grow("`qa merge`: the reports and the map update", 20, "cases", async (size) => {
    const [suite, shard] = [casesOf(`merge-${size}`, size), `shard-${size}`];
    await tapproof("qa", "run", suite, "--frozen", "--shard", "1/1", "--out", shard);
    return { run: () => tapproof("qa", "merge", shard, "--out", `merged-${size}`) };
  });
}
