// The verified flow: through the command line, as one batch, and through MCP; and the bytes that an agent reads.

import { join } from "node:path";
import { connect, type Mcp } from "./mcp.ts";
import { type Contender, median, race, row, table, verdict, versus, versusTable } from "./measure.ts";
import { packages, type Rig, type Tool } from "./rig.ts";
import { quote } from "./shell.ts";
import { check, checkedVerb, CLEAR, FIELD, FLOW, type Input, type Step, stepLine, verb, words } from "./todos.ts";

const APPS = { React: "react", Vue: "vue" };

/** agent-browser has no command that fills and presses a key. */
const peerWords = (input: Input): string[][] => ("add" in input ? [["fill", FIELD, input.add], ["press", "Enter"]] : [["click", input.css]]);

const ourCommands = FLOW.map(checkedVerb).map(words);
const peerCommands = (checking: (step: Step) => string[]) => FLOW.flatMap((step) => [...peerWords(step.input), checking(step)]);
const waitFor = (step: Step) => ["wait", "--fn", check(step)];

/** Runs `flow`, and empties the list before every run but the first. */
function cycling(clear: () => Promise<unknown>): (flow: () => Promise<unknown>) => Contender {
  let used = false;
  return (flow) => ({
    before: async () => used && clear(),
    run: async () => {
      used = true;
      await flow();
    },
  });
}

const chain = (tool: Tool, commands: string[][]) => commands.map((command) => tool.line(...command)).join(" &&\n");

export async function flow(rig: Rig): Promise<void> {
  const origin = await rig.serve();
  versusTable("The verified flow on TodoMVC, through the command line");
  const ourBatch = rig.write("ours.batch", ourCommands.map(stepLine).join("\n"));
  const peerBatch = rig.write("peer.batch", JSON.stringify(peerCommands(waitFor)));
  for (const [app, folder] of Object.entries(APPS)) {
    await using ours = await rig.tapproof(`${origin}/todomvc/${folder}/`);
    await using peer = await rig.agentBrowser(`${origin}/todomvc/${folder}/`);
    await using flagged = await rig.agentBrowser(`${origin}/todomvc/${folder}/`, rig.sameFlags);
    const batch = (tool: Tool) => () => rig.shell.run(`${tool.line("batch", "--bail")} < ${quote([peerBatch])}`);
    const [us, them] = [cycling(() => ours.run(...words(verb(CLEAR)))), cycling(() => peer.run(...peerWords(CLEAR)[0]))];
    const times = await race(rig.rounds, {
      ours: us(() => rig.shell.run(chain(ours, ourCommands))),
      waits: them(() => rig.shell.run(chain(peer, peerCommands(waitFor)))),
      snapshots: them(() => rig.shell.run(chain(peer, peerCommands(() => ["snapshot"])))),
      ourBatch: us(() => rig.shell.run(`${ours.line("batch")} < ${quote([ourBatch])}`)),
      peerBatch: them(batch(peer)),
      flaggedBatch: cycling(() => flagged.run(...peerWords(CLEAR)[0]))(batch(flagged)),
    });
    versus(`${app}, a process a command`, times.ours, "agent-browser, checking by `wait --fn`", times.waits, 2);
    versus(`${app}, a process a command`, times.ours, "agent-browser, reading a snapshot a step", times.snapshots, 2);
    versus(`${app}, one \`batch\``, times.ourBatch, "agent-browser, one `batch`", times.peerBatch, 2);
    versus(`${app}, one \`batch\``, times.ourBatch, "the same, with every flag of tapproof's", times.flaggedBatch);
  }
}

export async function bytes(rig: Rig): Promise<void> {
  const url = `${await rig.serve()}/todomvc/react/`;
  await using ours = await rig.tapproof(url);
  await using peer = await rig.agentBrowser(url);
  const read = async (tool: Tool, commands: string[][]) => Buffer.byteLength(await rig.shell.run(chain(tool, commands)));
  const delta = ["snapshot", "--delta"];
  const [few, many] = [await read(ours, [["snapshot"], ...ourCommands]), await read(peer, [delta, ...peerCommands(() => delta)])];
  table("Bytes that an agent reads for the flow", "tapproof", "agent-browser with `--delta`", "Share", "Target");
  row(few.toLocaleString("en"), many.toLocaleString("en"), `${Math.round((100 * few) / many)}%`, verdict("half", few * 2 <= many));
}

/** An MCP peer's flow. It checks in the page, which costs it less than reading a snapshot. */
function peerFlow(act: (input: Input) => Promise<unknown>, holds: (expression: string) => Promise<boolean>): Contender {
  return cycling(() => act(CLEAR))(async () => {
    for (const step of FLOW) {
      await act(step.input);
      for (let tries = 0; !(await holds(check(step))); tries++) if (tries > 200) throw new Error(`never shown: ${step.shown}`);
    }
  });
}

function playwrightFlow(server: Mcp): Contender {
  const act = (input: Input) =>
    "add" in input ? server.call("browser_type", { target: FIELD, text: input.add, submit: true }) : server.call("browser_click", { target: input.css });
  return peerFlow(act, async (expression) => /^true$/m.test(await server.call("browser_evaluate", { function: `() => ${expression}` })));
}

function agentBrowserFlow(server: Mcp, session: string): Contender {
  const act = async (input: Input) => {
    for (const [name, first, text] of peerWords(input)) {
      await server.call(`agent_browser_${name}`, name === "press" ? { session, key: first } : { session, selector: first, text });
    }
  };
  return peerFlow(act, async (script) => /\btrue\b/.test((await server.call("agent_browser_eval", { session, script })).replace(/"success": ?true/, "")));
}

export async function mcp(rig: Rig): Promise<void> {
  const url = `${await rig.serve()}/todomvc/react/`;
  await using ours = await rig.tapproof(url);
  await using peer = await rig.agentBrowser(url);
  const serve = (command: string[]) => connect(command, rig.folder, rig.env);
  const browser = { browserName: "chromium", isolated: true, launchOptions: rig.playwright, contextOptions: { viewport: { width: 390, height: 844 } } };
  const config = rig.write("playwright-mcp.json", JSON.stringify({ browser }));
  await using ourServer = await serve([...ours.program, "mcp"]);
  await using peerServer = await serve([peer.program[0], "mcp"]);
  await using playwright = await serve([join(packages, ".bin/playwright-mcp"), "--config", config, "--timeout-settle", "0", "--snapshot-mode", "none"]);
  await playwright.call("browser_navigate", { url });

  const call = ({ name, flags, bare }: ReturnType<typeof verb>) => ourServer.call(name, { ...flags, ...bare });
  const times = await race(rig.rounds, {
    ours: cycling(() => call(verb(CLEAR)))(async () => {
      for (const each of FLOW.map(checkedVerb)) await call(each);
    }),
    playwright: playwrightFlow(playwright),
    agentBrowser: agentBrowserFlow(peerServer, peer.program[2]),
  });
  const playwrightLeads = median(times.playwright) < median(times.agentBrowser);
  versusTable("The verified flow through MCP");
  versus("React", times.ours, "Playwright MCP, no settling, no snapshots", times.playwright, playwrightLeads ? 2 : undefined);
  versus("React", times.ours, "agent-browser's MCP", times.agentBrowser, playwrightLeads ? undefined : 2);
}
