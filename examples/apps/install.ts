// Installs the packages that a folder's package-lock.json and requirements.txt name.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const windows = process.platform === "win32";

/** The interpreter of the folder's virtual environment. */
export function python(folder: string): string {
  return join(folder, ".venv", windows ? "Scripts/python.exe" : "bin/python");
}

/** Does nothing when the folder already has exactly these packages. */
export function install(folder: string, pipFlags: string[] = []): void {
  const hash = createHash("sha256");
  for (const file of ["package-lock.json", "requirements.txt"]) hash.update(readFileSync(join(folder, file)));
  const wanted = hash.digest("hex");
  const stamp = join(folder, "node_modules", ".installed");
  if (existsSync(stamp) && existsSync(python(folder)) && readFileSync(stamp, "utf8") === wanted) return;

  // Standard output carries the addresses, so the installers talk on standard error.
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: folder, stdio: ["ignore", 2, 2], shell: windows && program === "npm" });
  run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund");
  run(windows ? "python" : "python3", "-m", "venv", ".venv");
  run(python(folder), "-m", "pip", "install", "--quiet", ...pipFlags, "-r", "requirements.txt");
  writeFileSync(stamp, wanted);
}
