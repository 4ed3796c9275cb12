// Single commands as whole processes: beside agent-browser, beside a raw script, and at rest.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { figure, median, race, row, spread, table, type Times, verdict, versus, versusTable } from "./measure.ts";
import { type Rig, rows } from "./rig.ts";

export async function snapshot(rig: Rig): Promise<void> {
  const origin = await rig.serve({ "/rows/": rows });
  versusTable("Single commands");
  for (const [size, target] of [[50, 3], [500, 5], [5000, 5]]) {
    await using ours = await rig.tapproof(`${origin}/rows/${size}`);
    await using peer = await rig.agentBrowser(`${origin}/rows/${size}`);
    const work = `\`snapshot\`, ${size.toLocaleString("en")} elements`;
    const [us, them] = [{ run: () => ours.run("snapshot") }, { run: () => peer.run("snapshot") }];
    if (size === 50) {
      let [ourTaps, peerTaps, fills] = [0, 0, 0];
      const times = await race(rig.rounds, {
        tap: { run: () => ours.run("tap", "--label", "Change", "--expect-text", `Changes: ${++ourTaps}.`) },
        click: { run: () => rig.shell.run(`${peer.line("click", "#change")} && ${peer.line("wait", "--text", `Changes: ${++peerTaps}.`)}`) },
        fill: { run: () => ours.run("fill", "--label", "Search", `text ${++fills}`) },
        peerFill: { run: () => rig.shell.run(`${peer.line("fill", "#search", `text ${++fills}`)} && ${peer.line("get", "value", "#search")}`) },
      });
      versus("`tap` with an expectation", times.tap, "agent-browser: `click`, `wait --text`", times.click);
      versus("`fill`, read back", times.fill, "agent-browser: `fill`, `get value`", times.peerFill);
    }
    const same = await race(rig.rounds, { us, them });
    versus(`${work}, unchanged`, same.us, "agent-browser", same.them, target);
    const changed = await race(rig.rounds, {
      us: { ...us, before: () => ours.run("tap", "--label", "Change") },
      them: { ...them, before: () => peer.run("click", "#change") },
    });
    versus(`${work}, changed`, changed.us, "agent-browser", changed.them, target);
  }
}

/** A page driven over the DevTools pipe with nothing in between: the floor of any tool. */
async function rawPage(rig: Rig, url: string) {
  const flags = ["--remote-debugging-pipe", `--user-data-dir=${join(rig.folder, "raw-profile")}`];
  const browser = spawn(rig.sameBrowser, flags, { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const [commands, replies] = [browser.stdio[3] as Writable, browser.stdio[4] as Readable];
  const waiting: ((result: Record<string, string>) => void)[] = [];
  let rest = "";
  replies.setEncoding("utf8").on("data", (text: string) => {
    const messages = (rest + text).split("\0");
    rest = messages.pop() ?? "";
    for (const { id, result } of messages.map((message) => JSON.parse(message))) waiting[id]?.(result);
  });
  const send = (method: string, params: object, sessionId?: string) =>
    new Promise<Record<string, string>>((resolve) =>
      commands.write(`${JSON.stringify({ id: waiting.push(resolve) - 1, method, params, sessionId })}\0`),
    );
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const call = (method: string, params: object) => send(method, params, sessionId);
  await call("Emulation.setDeviceMetricsOverride", { width: 390, height: 844, deviceScaleFactor: 1, mobile: true });
  await call("Page.navigate", { url });
  return { call, [Symbol.asyncDispose]: async () => void (await once(commands.end() && browser, "exit")) };
}

export async function floor(rig: Rig): Promise<void> {
  const url = `${await rig.serve({ "/rows/": rows })}/rows/50`;
  await using ours = await rig.tapproof(url);
  await using raw = await rawPage(rig, url);
  let fills = 0;
  const times = await race(rig.rounds * 2, {
    nothing: { run: () => rig.shell.run("/bin/true") },
    start: { run: () => rig.shell.run(`${ours.line().replace(/ 'app'$/, "")} --version`) },
    status: { run: () => ours.run("status") },
    fill: { run: () => ours.run("fill", "--label", "Search", `text ${++fills}`) },
    rawFill: {
      async run() {
        await raw.call("Runtime.evaluate", { expression: "search.focus(); search.select()" });
        await raw.call("Input.insertText", { text: `text ${++fills}` });
        await raw.call("Runtime.evaluate", { expression: "search.value" });
      },
    },
    picture: { run: () => ours.run("screenshot", "--output", "ours.png") },
    rawPicture: {
      async run() {
        const { data } = await raw.call("Page.captureScreenshot", { optimizeForSpeed: true });
        await writeFile(join(rig.folder, "raw.png"), data, "base64");
      },
    },
  });
  table("Against the floor", "Work", "tapproof, ms", "Floor", "Floor, ms", "Target");
  const near = (work: string, own: Times, least: Times) => {
    const limit = 1.25 * median(least) + median(times.start);
    row(work, spread(own), "a raw script", spread(least), verdict(`1.25x plus process start, ${figure(limit)}`, median(own) <= limit));
  };
  row("Process start: `--version`", spread(times.start), "`/bin/true`", spread(times.nothing), "");
  row("`app status`", spread(times.status), "`/bin/true`", spread(times.nothing), verdict("within 5", median(times.status) - median(times.nothing) <= 5));
  near("`fill`", times.fill, times.rawFill);
  near("`screenshot`", times.picture, times.rawPicture);
}

/** Reads Linux's `/proc`. */
export async function idle(rig: Rig): Promise<void> {
  const SECONDS = 10;
  await using ours = await rig.tapproof(`${await rig.serve()}/todomvc/react/`);
  await ours.run("fill", "--role", "textbox", "Milk");
  await sleep(2000);
  const listed = (await rig.shell.run("ps -A -ww -o pid=,ppid=,pgid=,args=")).split("\n").map((line) => line.trim().split(/\s+/));
  const [keeper, daemon] = listed.find((fields) => fields[0] === fields[2] && fields.includes(String(rig.env.TAPPROOF_BROWSER))) ?? [];
  const browser = listed.filter((fields) => fields[2] === keeper).map(([pid]) => pid);
  /** User and system time, which the kernel counts in hundredths of a second. */
  const cpu = (pids: string[]) =>
    pids.flatMap((pid) => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13)).reduce((sum, ticks) => sum + Number(ticks) * 10, 0);
  const before = [cpu([daemon]), cpu(browser)];
  await sleep(SECONDS * 1000);
  const [own, browsers] = [cpu([daemon]) - before[0], cpu(browser) - before[1]];
  const megabytes = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${daemon}/status`, "utf8"))?.[1]) / 1000;
  table(`Attached and idle for ${SECONDS} s`, "Daemon's memory, MB", "Daemon's CPU, ms", "Browser's CPU, ms", "Target");
  row(figure(megabytes), String(own), String(browsers), verdict("under 30 MB, no measurable CPU", megabytes < 30 && own <= 10));
}
