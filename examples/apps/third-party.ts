// Starts the Django admin and TiddlyWiki, each with new data.

import { execFile, spawn } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { python } from "./install.ts";
import { type Site, site } from "./site.ts";

const examples = join(import.meta.dirname, "..");
const run = promisify(execFile);

/** `port` itself once it is known to be free, or any free one for 0. */
async function claim(port: number): Promise<string> {
  using probe = await site(port, {});
  return new URL(probe.url).port;
}

async function start(port: string, program: string, args: string[]): Promise<Site> {
  const child = spawn(program, args, { stdio: "ignore" });
  const url = `http://127.0.0.1:${port}`;
  while (!(await fetch(url).then(Boolean, () => false))) {
    if (child.exitCode !== null) throw new Error(`${args.join(" ")} ended with status ${child.exitCode}`);
    await sleep(100);
  }
  return { url, [Symbol.dispose]: () => void child.kill() };
}

/** The Django admin at /admin/, with the user `admin`. */
export async function django(data: string, port: number, password: string): Promise<Site> {
  const interpreter = python(examples);
  const manage = join(data, "manage.py");
  await run(interpreter, ["-m", "django", "startproject", "example", data]);
  await run(interpreter, [manage, "migrate"]);
  await run(interpreter, [manage, "createsuperuser", "--noinput", "--username=admin", "--email=admin@example.com"], {
    env: { ...process.env, DJANGO_SUPERUSER_PASSWORD: password },
  });
  const free = await claim(port);
  return start(free, interpreter, [manage, "runserver", `127.0.0.1:${free}`, "--noreload"]);
}

export async function tiddlywiki(data: string, port: number): Promise<Site> {
  const wiki = [join(examples, "node_modules/tiddlywiki/tiddlywiki.js"), join(data, "wiki")];
  await run(process.execPath, [...wiki, "--init", "server"]);
  const free = await claim(port);
  return start(free, process.execPath, [...wiki, "--listen", "host=127.0.0.1", `port=${free}`]);
}
