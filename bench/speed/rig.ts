// What every part of the benchmark works with: the pages, tapproof, and its peers on the same browser.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { arch, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pages } from "../../examples/apps/pages.ts";
import { type Handler, site } from "../../examples/apps/site.ts";
import { quote, Shell } from "./shell.ts";

export const packages = join(import.meta.dirname, "node_modules");

/** A tool with one page open. */
export interface Tool extends AsyncDisposable {
  /** The words that its commands start with. */
  program: string[];
  /** A command as a line of shell. */
  line(...words: string[]): string;
  run(...words: string[]): Promise<string>;
}

export class Rig extends AsyncDisposableStack {
  readonly folder = this.adopt(mkdtempSync(join(tmpdir(), "bench-")), (path) => rmSync(path, { recursive: true }));
  readonly env: NodeJS.ProcessEnv = {
    ...process.env,
    TAPPROOF_HOME: join(this.folder, "home"),
    // No part needs Android, so no adb server is looked for or started.
    TAPPROOF_ADB: join(this.folder, "no-adb"),
    TAPPROOF_BROWSER: join(this.folder, "recorded-browser"),
    AGENT_BROWSER_SOCKET_DIR: join(this.folder, "sockets"),
    AGENT_BROWSER_NO_VERSION_CHECK: "1",
    NO_UPDATE_NOTIFIER: "1",
  };
  readonly shell = this.use(new Shell(this.folder, this.env));
  /** The browser that tapproof chose, with its flags but the one for drawing on demand, which no peer does. */
  readonly sameBrowser = join(this.folder, "same-browser");
  /** The same with that flag too. */
  readonly sameFlags = join(this.folder, "same-flags");
  readonly binary: string;
  readonly rounds: number;
  /** The browser's name and version. */
  browser = "";
  #tools = 0;

  constructor(binary: string, rounds: number) {
    super();
    this.binary = binary;
    this.rounds = rounds;
  }

  /** Has tapproof start its browser through a script that notes the flags. */
  async prepare(): Promise<void> {
    const { output } = await this.shell.attempt(`env -u TAPPROOF_BROWSER ${quote([this.binary, "app", "doctor"])}`);
    const [, product, program] = /(\S*Chrome\/\S+) at (.+)/.exec(output) ?? [];
    if (!program) throw new Error(`tapproof found no browser:\n${output}`);
    this.browser = product;
    const noted = join(this.folder, "flags");
    this.script("recorded-browser", `printf '%s\\n' "$@" > ${quote([noted])}\nexec ${quote([program])} "$@"`);
    await using _ = await this.tapproof("about:blank");
    const own = /^--(remote-debugging|user-data-dir|no-startup-window|$)|^$/;
    const flags = readFileSync(noted, "utf8").split("\n").filter((flag) => !own.test(flag));
    const launcher = (name: string, given: string[]) => this.script(name, `exec ${quote([program])} "$@" ${quote(given)}`);
    launcher("same-flags", flags);
    launcher("same-browser", flags.filter((flag) => !flag.startsWith("--run-all-compositor-stages")));
  }

  write(path: string, text: string, mode?: number): string {
    const file = join(this.folder, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  }

  script(name: string, body: string): string {
    return this.write(name, `#!/bin/sh\n${body}\n`, 0o700);
  }

  /** Serves the example apps and `more` until the benchmark ends, and gives the origin. */
  async serve(more: Record<string, Handler> = {}): Promise<string> {
    return this.use(await site(0, { ...more, ...pages() })).url;
  }

  async tapproof(url: string): Promise<Tool & { id: string }> {
    const program = [this.binary, "--task", `bench-${++this.#tools}`];
    const id = (await this.shell.run(quote([...program, "start", "web", url]))).trim();
    const tool = this.#tool(program, ["app"], ["stop", id]);
    await tool.run("attach", id);
    return { ...tool, id };
  }

  /** agent-browser's native binary; its npm launcher would add a Node.js start to each command. */
  async agentBrowser(url: string, browser = this.sameBrowser): Promise<Tool> {
    const native = join(packages, `@agent-browser/cli-linux-${arch()}-gnu/bin/agent-browser`);
    const tool = this.#tool([native, "--session", `bench-${++this.#tools}`], [], ["close"]);
    await this.shell.run(`chmod +x ${quote([native])}`);
    await tool.run("--executable-path", browser, "open", url);
    await tool.run("set", "viewport", "390", "844");
    return tool;
  }

  /** The options with which Playwright launches the same browser. */
  get playwright(): object {
    return { executablePath: this.sameBrowser, headless: true, chromiumSandbox: false };
  }

  #tool(program: string[], group: string[], end: string[]): Tool {
    const line = (...words: string[]) => quote([...program, ...group, ...words]);
    return {
      program,
      line,
      run: (...words) => this.shell.run(line(...words)),
      [Symbol.asyncDispose]: async () => void (await this.shell.attempt(quote([...program, ...end]))),
    };
  }
}

/** Serves the HTML that `page` makes from the rest of the path, as a page for phones. */
export const html =
  (page: (path: string) => string): Handler =>
  async (path, _request, response) =>
    void response
      .writeHead(200, { "content-type": "text/html; charset=utf-8" })
      .end(`<!doctype html><meta name=viewport content="width=device-width">${page(path)}`);

/** A form, then rows of a checkbox, a link, a text and a button, with as many elements as the path says. */
export const rows = html((size) => {
  const row = (n: number) =>
    `<div><input type=checkbox aria-label="Select ${n}"> <a href="#${n}">Order ${n}</a> <span>Shipped ${n}</span> <button>Edit ${n}</button></div>`;
  return `<h1>Orders</h1><label>Search <input id=search></label><label>Notes <textarea id=notes></textarea></label>
    <button id=change onclick="count.textContent = 'Changes: ' + ++window.changes + '.'">Change</button>
    <p id=count>Changes: 0.</p><script>changes = 0</script>
    ${Array.from({ length: Math.round((Number(size) - 5) / 4) }, (_, n) => row(n)).join("")}`;
});
