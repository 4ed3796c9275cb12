// Runs commands as whole processes. One long-lived `sh` starts them, because Node.js itself takes milliseconds
// to start a process, which would hide the differences between quick commands.

import { spawn } from "node:child_process";

export interface Ran {
  status: number;
  output: string;
}

const END = "\u001e";

export const quote = (words: string[]): string => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");

export class Shell implements Disposable {
  #child;
  #output = "";
  #done?: (ran: Ran) => void;

  constructor(cwd: string, env: NodeJS.ProcessEnv) {
    this.#child = spawn("/bin/sh", { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
    this.#child.stdout.setEncoding("utf8").on("data", (text: string) => {
      this.#output += text;
      if (!text.endsWith(END)) return;
      const [output, status] = this.#output.split(END);
      this.#output = "";
      this.#done?.({ output, status: Number(status) });
    });
  }

  attempt(script: string): Promise<Ran> {
    this.#child.stdin.write(`{ ${script}\n} </dev/null 2>&1; printf '${END}%s${END}' $?\n`);
    return new Promise((resolve) => (this.#done = resolve));
  }

  /** The output of a script that must succeed. */
  async run(script: string): Promise<string> {
    const { status, output } = await this.attempt(script);
    if (status !== 0) throw new Error(`status ${status} from ${script.slice(0, 300)}\n${output.slice(-2000)}`);
    return output;
  }

  [Symbol.dispose](): void {
    this.#child.stdin.end();
  }
}
