// Twenty cases of the flow from start to report, beside Playwright Test with the same steps and screenshots.

import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { race, versus, versusTable } from "./measure.ts";
import { packages, type Rig } from "./rig.ts";
import { quote } from "./shell.ts";
import { check, checkedVerb, FIELD, FLOW, type Input, stepLine, words } from "./todos.ts";

const CASES = 20;

function playwrightLines(input: Input): string[] {
  const text = JSON.stringify;
  if ("css" in input) return [`await page.click(${text(input.css)});`];
  return [`await page.fill(${text(FIELD)}, ${text(input.add)});`, `await page.keyboard.press("Enter");`];
}

/** Like tapproof, it takes a picture after each input, and has a new storage for each case. */
function playwrightTests(url: string): string {
  const picture = `await info.attach("screen", { body: await page.screenshot({ caret: "initial" }), contentType: "image/png" });`;
  const steps = FLOW.flatMap((step) => [
    playwrightLines(step.input).join(`\n${picture}\n`),
    `await page.waitForFunction(${JSON.stringify(check(step))});`,
    picture,
  ]);
  return `import { test } from "@playwright/test";
    for (let n = 1; n <= ${CASES}; n++) test("case " + n, async ({ page }, info) => {
      await page.goto(${JSON.stringify(url)});
      ${steps.join("\n")}
    });`;
}

export async function suite(rig: Rig): Promise<void> {
  const url = `${await rig.serve()}/todomvc/react/`;
  const steps = FLOW.map(checkedVerb).map((verb) => `- \`${stepLine(words(verb))}\``);
  rig.write("suite/qa-suite.md", `---\nsuite: Flow\napp_url: ${url}\n---\n`);
  for (let n = 1; n <= CASES; n++) {
    rig.write(`suite/cases/TC-${n}.md`, `## Steps\n${steps.join("\n")}\n\n## Expected\n- \`expect --text "0 items left"\`\n`);
  }
  const use = { viewport: { width: 390, height: 844 }, launchOptions: rig.playwright };
  const config = { workers: 1, use, reporter: [["html", { open: "never" }], ["junit", { outputFile: "junit.xml" }]] };
  rig.write("playwright/playwright.config.mjs", `export default ${JSON.stringify(config)}`);
  rig.write("playwright/flow.spec.mjs", playwrightTests(url));
  symlinkSync(packages, join(rig.folder, "playwright/node_modules"));

  const ours = (...more: string[]) => ({
    run: () => rig.shell.run(quote([rig.binary, "qa", "run", "suite/qa-suite.md", "--frozen", "--out", "suite-report", ...more])),
  });
  const playwright = { run: () => rig.shell.run("(cd playwright && node node_modules/@playwright/test/cli.js test)") };
  const times = await race(Math.ceil(rig.rounds / 5), { one: ours(), two: ours("--workers", "2"), playwright }, 0);
  versusTable(`A suite of ${CASES} cases, from start to report`);
  versus("One worker", times.one, "Playwright Test, one worker", times.playwright, 2);
  versus("`--workers 2`", times.two, "the same", times.playwright);
}
