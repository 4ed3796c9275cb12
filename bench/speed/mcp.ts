// The least of an MCP client, so that the client's own work is no part of a call's time.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

interface Reply {
  id?: number;
  error?: unknown;
  result?: { isError?: boolean; content?: { text?: string }[] };
}

export interface Mcp extends AsyncDisposable {
  /** The text that a tool answers with. A tool's error is thrown. */
  call(name: string, input?: object): Promise<string>;
}

export async function connect([program, ...args]: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<Mcp> {
  const server = spawn(program, args, { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const waiting: ((reply: Reply) => void)[] = [];
  createInterface(server.stdout).on("line", (line) => {
    const reply: Reply = JSON.parse(line);
    if (reply.result ?? reply.error) waiting[reply.id ?? -1]?.(reply);
  });
  const send = (message: object) => server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (method: string, params: object) =>
    new Promise<Reply>((resolve) => send({ id: waiting.push(resolve) - 1, method, params }));

  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } });
  send({ method: "notifications/initialized" });
  return {
    async call(name, input = {}) {
      const { result, error } = await request("tools/call", { name, arguments: input });
      const text = result?.content?.map((part) => part.text ?? "").join("\n") ?? JSON.stringify(error);
      if (error || result?.isError) throw new Error(`${name}: ${text}`);
      return text;
    },
    async [Symbol.asyncDispose]() {
      server.stdin.end();
      await once(server, "exit");
    },
  };
}
