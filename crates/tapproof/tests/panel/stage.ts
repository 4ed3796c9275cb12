// A throwaway tapproof home, and its panel open in Chromium.

import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { type Browser, chromium, type Page } from "playwright-core";

const PATIENCE = 60_000;

export function launch(): Promise<Browser> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = ["chromium-headless-shell", "chromium"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.TAPPROOF_BROWSER ?? found.find((path) => existsSync(path));
  return chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
}

export async function until(what: string, holds: () => Promise<boolean>): Promise<void> {
  const limit = Date.now() + PATIENCE;
  while (!(await holds())) {
    if (Date.now() > limit) throw new Error(`never happened: ${what}`);
    await sleep(30);
  }
}

export class Stage implements AsyncDisposable {
  readonly folder: string;
  readonly variables: Record<string, string | undefined>;
  readonly #root = mkdtempSync(join(tmpdir(), "tp"));
  readonly #opened = new AsyncDisposableStack();
  readonly #browser: Browser;
  readonly #errors: unknown[] = [];

  constructor(browser: Browser) {
    this.#browser = browser;
    this.folder = join(this.#root, "pocket");
    mkdirSync(this.folder);
    const { CI: _ci, TAPPROOF_MODEL: _model, ADB_SERVER_SOCKET: _adb, ...inherited } = process.env;
    this.variables = {
      ...inherited,
      TAPPROOF_HOME: join(this.#root, "state"),
      TAPPROOF_TASK: "pocket",
      TAPPROOF_ADB: join(this.#root, "no-adb"),
      BROWSER: "no-such-browser",
      ...JSON.parse(process.env.TEST_VARIABLES ?? "{}"),
    };
  }

  /** Runs the binary and gives its JSON, whether or not it succeeded. */
  attempt(...words: string[]): Promise<any> {
    const { promise, resolve, reject } = Promise.withResolvers();
    const options = { cwd: this.folder, env: this.variables };
    execFile(process.env.TAPPROOF_BIN ?? "tapproof", ["--json", ...words], options, (error, stdout) =>
      stdout ? resolve(JSON.parse(stdout)) : reject(error),
    );
    return promise;
  }

  async run(...words: string[]): Promise<any> {
    const answer = await this.attempt(...words);
    if (answer.ok === false) throw new Error(`${words.join(" ")}: ${JSON.stringify(answer)}`);
    return answer;
  }

  async attach(...start: string[]): Promise<void> {
    await this.run("app", "attach", (await this.run("start", ...start)).id);
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }

  /** Serves one page on loopback, and gives its address. */
  async serve(html: string): Promise<string> {
    const head = "<!doctype html><meta charset=utf-8><meta name=viewport content='width=device-width'>";
    const server = createServer((_, response) => response.setHeader("content-type", "text/html").end(head + html));
    await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
    this.#opened.defer(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  }

  /** Opens the panel as a person's browser would: through the file that `show` names. */
  async open(viewport: { width: number; height: number } = { width: 1100, height: 800 }): Promise<Page> {
    const { file } = await this.run("app", "show");
    const context = await this.#browser.newContext({ viewport, permissions: ["clipboard-read", "clipboard-write"] });
    this.#opened.defer(() => context.close());
    context.setDefaultTimeout(PATIENCE);
    const page = await context.newPage();
    page.on("pageerror", (error) => this.#errors.push(error));
    await page.goto(pathToFileURL(file).href, { waitUntil: "commit" });
    await page.locator("#connection", { hasNotText: "Connecting" }).waitFor();
    return page;
  }

  /** Where on the page the middle of the target's element is drawn. */
  async place(page: Page, label: string, nth: number = 0): Promise<[number, number]> {
    await this.run("app", "expect", "--label", label);
    const { elements, viewport } = await this.run("app", "snapshot");
    const { bounds } = elements.filter((element: { label: string }) => element.label === label)[nth];
    await until("a frame is drawn", async () => (await colour(page, 0.5, 0.5))[3] > 0);
    await page.locator("#mirror").scrollIntoViewIfNeeded();
    const box = (await page.locator("#mirror").boundingBox())!;
    return [
      box.x + ((bounds.x + bounds.width / 2) / viewport.width) * box.width,
      box.y + ((bounds.y + bounds.height / 2) / viewport.height) * box.height,
    ];
  }

  async click(page: Page, label: string, nth: number = 0): Promise<void> {
    await page.mouse.click(...(await this.place(page, label, nth)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#opened.disposeAsync();
    // A daemon whose socket is gone stops its targets and exits.
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 5 });
    if (this.#errors.length > 0) throw new AggregateError(this.#errors, "the page threw");
  }
}

/** The mirror's pixel at these shares of its width and height, as red, green, blue and alpha. */
export function colour(page: Page, across: number, down: number): Promise<number[]> {
  return page.locator("#mirror").evaluate(
    (canvas: HTMLCanvasElement, [x, y]) => [...canvas.getContext("2d")!.getImageData(x * canvas.width, y * canvas.height, 1, 1).data],
    [across, down],
  );
}

/** With PANEL_PICTURES set to a folder, saves this state in both themes, wide and narrow. */
export async function picture(page: Page, state: string): Promise<void> {
  const [folder, size] = [process.env.PANEL_PICTURES, page.viewportSize()!];
  if (!folder) return;
  for (const width of [1100, 380]) {
    await page.setViewportSize({ width, height: 800 });
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${state}-${width}-${colorScheme}.png`), fullPage: true });
    }
  }
  await page.setViewportSize(size);
}
