// The app under test: the Django admin with Django's own sites, redirects and flat pages, and some data.

import { execFileSync, spawn } from "node:child_process";
import { appendFileSync, copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { install, python } from "../../examples/apps/install.ts";
import { type Site, site } from "../../examples/apps/site.ts";

// Every visitor is signed in as `root`, since signing in would take half of each case's time.
const SETTINGS = `
INSTALLED_APPS += ["django.contrib.sites", "django.contrib.redirects", "django.contrib.flatpages"]
SITE_ID = 1
MIDDLEWARE += ["django.contrib.auth.middleware.RemoteUserMiddleware"]
AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.RemoteUserBackend"]
`;

const user = (username: string, is_staff: boolean, is_active: boolean) => ({
  model: "auth.user",
  fields: { username, email: `${username}@example.com`, password: "!", is_staff, is_active },
});
const DATA = [
  ...["Editors", "Support"].map((name) => ({ model: "auth.group", fields: { name } })),
  user("grace", true, true),
  user("linus", false, true),
  user("margaret", false, false),
  { model: "redirects.redirect", fields: { site: 1, old_path: "/blog/", new_path: "/news/" } },
  { model: "flatpages.flatpage", fields: { url: "/about/", title: "About us", content: "Hello", sites: [1] } },
];

export interface Admin extends Site {
  /** Puts the data back as it was at the start. */
  reset(): void;
}

export async function admin(folder: string): Promise<Admin> {
  const examples = join(import.meta.dirname, "../../examples");
  install(examples);
  const env = { ...process.env, DJANGO_SUPERUSER_PASSWORD: crypto.randomUUID(), REMOTE_USER: "root" };
  const run = (...args: string[]) => execFileSync(python(examples), args, { cwd: folder, env });
  run("-m", "django", "startproject", "example", ".");
  appendFileSync(join(folder, "example/settings.py"), SETTINGS);
  writeFileSync(join(folder, "data.json"), JSON.stringify(DATA));
  run("manage.py", "migrate");
  run("manage.py", "createsuperuser", "--noinput", "--username=root", "--email=root@example.com");
  run("manage.py", "loaddata", "data.json");
  const [live, fresh] = [join(folder, "db.sqlite3"), join(folder, "fresh.sqlite3")];
  copyFileSync(live, fresh);

  const probe = await site(0, {});
  probe[Symbol.dispose]();
  const args = ["manage.py", "runserver", new URL(probe.url).host, "--noreload"];
  const server = spawn(python(examples), args, { cwd: folder, env, stdio: "ignore" });
  while (!(await fetch(probe.url).then(Boolean, () => false))) {
    if (server.exitCode !== null) throw new Error(`Django ended with status ${server.exitCode}`);
    await sleep(100);
  }
  return { url: probe.url, reset: () => copyFileSync(fresh, live), [Symbol.dispose]: () => void server.kill() };
}
