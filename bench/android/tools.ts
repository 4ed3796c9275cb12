// tapproof and its peers over MCP, each with a test device of its own, since only one can hold UiAutomation.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, type Mcp } from "../speed/mcp.ts";

/** How long the screen must have stood still for a tap to count as verified. It is tapproof's own time. */
export const QUIET_MS = 200;

export interface Tool {
  snapshot(): Promise<string>;
  screenshot(): Promise<unknown>;
  /** Taps a tab, and fails unless the screen then shows the text. */
  tap(tab: string, text: string): Promise<unknown>;
}

export async function showing(reply: Promise<string> | string, wanted: string): Promise<string> {
  const text = await reply;
  if (!text.includes(wanted)) throw new Error(`no ${JSON.stringify(wanted)} in ${text}`);
  return text;
}

const installed = (path: string): string[] => [process.execPath, join(import.meta.dirname, "node_modules", path)];

export class Devices extends AsyncDisposableStack {
  readonly #folder = this.use(mkdtempDisposableSync(join(tmpdir(), "bench-"))).path;
  readonly #program: string;

  /** `program` is `tapproof-adbd`. */
  constructor(program: string) {
    super();
    this.#program = program;
  }

  async tapproof(binary: string): Promise<Tool> {
    const { call, serial } = await this.#serve([binary, "mcp"], { TAPPROOF_HOME: join(this.#folder, "home") });
    await call("attach", { id: serial });
    return {
      snapshot: () => call("snapshot"),
      screenshot: () => call("screenshot"),
      tap: (label, expectText) => call("tap", { label, role: "tab", expectText }),
    };
  }

  /** Without `settleQuietMs` it waits for its own default. */
  async agentDevice(settleQuietMs?: number): Promise<Tool> {
    const state = join(this.#folder, `agent-device-${settleQuietMs}`);
    const { call, serial } = await this.#serve([...installed("agent-device/bin/agent-device.mjs"), "mcp"], {
      AGENT_DEVICE_STATE_DIR: state,
      AGENT_DEVICE_NO_UPDATE_NOTIFIER: "1",
      AGENT_DEVICE_DAEMON_IDLE_TIMEOUT_MS: "1000",
    });
    await call("open", { app: "dev.tapproof.pocket", platform: "android", serial, testIme: false });
    this.defer(async () => void (await call("close")));
    return {
      snapshot: () => call("snapshot", { forceFull: true }),
      screenshot: () => call("screenshot", { path: join(state, "screen.png") }),
      // The settled difference comes with the tap, so one call does both.
      tap: async (tab, text) => {
        const reply = await call("press", { target: { kind: "selector", selector: `label=${tab}` }, settle: true, settleQuietMs });
        await showing(reply, "\nsettled after");
        await showing(reply.replaceAll(/^[^+].*/gm, ""), text);
      },
    };
  }

  /** It has no settling of its own, so two of its lists must agree, `quietMs` apart. */
  async mobileMcp({ quietMs = 0, dumpMs = 0 }): Promise<Tool> {
    // Its legacy mode uses the stock tools; the other needs a helper that the test device cannot play.
    const variables = { MOBILEMCP_LEGACY_ROBOT: "1", MOBILEMCP_DISABLE_TELEMETRY: "1" };
    // It logs every reply to standard error.
    const silenced = ["sh", "-c", 'exec "$@" 2>/dev/null', "sh", ...installed("@mobilenext/mobile-mcp/lib/index.js")];
    const { call, serial: device } = await this.#serve(silenced, variables, dumpMs);
    const list = () => call("mobile_list_elements_on_screen", { device });
    let screen = await list();
    return {
      snapshot: list,
      screenshot: () => call("mobile_take_screenshot", { device }),
      // The list that checks one tap also places the next.
      tap: async (tab, text) => {
        const [, x, y] = [...screen.matchAll(new RegExp(`text="${tab}".* at=(\\d+),(\\d+)`, "g"))].at(-1) ?? [];
        await call("mobile_click_on_screen_at_coordinates", { device, x: Number(x) + 20, y: Number(y) + 20 });
        const rested = sleep(quietMs);
        screen = await showing(list(), text);
        if (quietMs > 0) await showing(rested.then(list), screen);
      },
    };
  }

  async #serve(command: string[], env: Record<string, string>, dumpMs = 0): Promise<{ call: Mcp["call"]; serial: string }> {
    const device = spawn(this.#program, [String(dumpMs)], { stdio: ["pipe", "pipe", "inherit"] });
    this.defer(async () => {
      device.stdin.end();
      await once(device, "exit");
    });
    const [line] = await once(createInterface(device.stdout), "line");
    const { serial, variables }: { serial: string; variables: Record<string, string> } = JSON.parse(line);
    const server = this.use(await connect(command, this.#folder, { ...variables, ...env }));
    return { call: (name, input) => server.call(name, input), serial };
  }
}
