// Installs the example apps from their registries and serves them on loopback until interrupted.
// Prints their addresses as one line of JSON once all of them answer.
//
//   DJANGO_PASSWORD=… node examples/serve.ts [--port 8101]
//
// Three ports in a row are used; `--port 0` takes any free ones.

import { once } from "node:events";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { install } from "./apps/install.ts";
import { pages } from "./apps/pages.ts";
import { site } from "./apps/site.ts";
import { django, tiddlywiki } from "./apps/third-party.ts";

const { values } = parseArgs({
  options: {
    port: { type: "string", default: "8101" },
    "install-only": { type: "boolean" },
    "until-stdin-ends": { type: "boolean" },
  },
});
install(import.meta.dirname);
if (values["install-only"]) process.exit(0);

const first = Number(values.port);
const password = process.env.DJANGO_PASSWORD;
if (!password) {
  console.error("Set DJANGO_PASSWORD to a password of your choice; the Django admin's user `admin` gets it.");
  process.exit(2);
}

const stops = [once(process, "SIGINT"), once(process, "SIGTERM")];
if (values["until-stdin-ends"]) stops.push(once(process.stdin.resume(), "end"));

using data = mkdtempDisposableSync(join(tmpdir(), "tapproof-examples-"));
using files = await site(first, pages());
using admin = await django(data.path, first && first + 1, password);
using wiki = await tiddlywiki(data.path, first && first + 2);

console.log(
  JSON.stringify({
    todomvc: `${files.url}/todomvc/react/`,
    club: `${files.url}/club/`,
    django: `${admin.url}/admin/`,
    tiddlywiki: `${wiki.url}/`,
  }),
);
await Promise.race(stops);
