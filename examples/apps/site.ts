// A loopback web server made of folders and handlers.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join, sep } from "node:path";

/** Answers a request. `path` is what follows the prefix that the handler is mounted on. */
export type Handler = (path: string, request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface Site extends Disposable {
  url: string;
}

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** Serves the files under `root`, each passed through `edit`. */
export function folder(root: string, edit = (_path: string, body: Buffer): Buffer | string => body): Handler {
  return async (path, _request, response) => {
    const file = join(root, path === "" || path.endsWith("/") ? `${path}index.html` : path);
    const body = file.startsWith(root + sep) ? await readFile(file).catch(() => undefined) : undefined;
    if (!body) return void response.writeHead(404).end();
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type }).end(edit(path, body));
  };
}

/** Listens on `port`, or on a free one for 0. The first prefix that fits a request takes it. */
export async function site(port: number, mounts: Record<string, Handler>): Promise<Site> {
  const server = createServer(async (request, response) => {
    try {
      const path = decodeURIComponent(new URL(request.url ?? "/", "http://site").pathname);
      const mount = Object.entries(mounts).find(([prefix]) => path.startsWith(prefix));
      if (mount) await mount[1](path.slice(mount[0].length), request, response);
      else response.writeHead(404).end();
    } catch (error) {
      console.error(error);
      response.destroy();
    }
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
