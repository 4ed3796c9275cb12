// Stands in front of the app and makes it a changed build, by rewriting pages or requests.

import { once } from "node:events";
import { type IncomingMessage, request as send } from "node:http";
import { buffer } from "node:stream/consumers";
import { type Site, site } from "../../examples/apps/site.ts";

export interface Build {
  name: string;
  /** A change to what the app shows. `page` is the path with each id as `*`. */
  page?(page: string, html: string): string;
  /** A change to what the app does with a form or a query. */
  fields?(page: string, fields: URLSearchParams): void;
}

export interface Proxy extends Site {
  build: Build;
  /** Each page served so far, with its every version. */
  served: Map<string, Set<string>>;
}

export async function proxy(upstream: string): Promise<Proxy> {
  const state = { build: { name: "unchanged" } as Build, served: new Map<string, Set<string>>() };
  const server = await site(0, {
    "/": async (_path, request, response) => {
      const url = new URL(request.url ?? "/", upstream);
      const page = url.pathname.replaceAll(/\/\d+\//g, "/*/");
      const form = new URLSearchParams((await buffer(request)).toString());
      state.build.fields?.(page, request.method === "POST" ? form : url.searchParams);
      const body = form.toString();
      const headers = { ...request.headers, "content-length": Buffer.byteLength(body) };
      const sent = send(new URL(upstream), { path: url.pathname + url.search, method: request.method, headers });
      const [reply] = (await once(sent.end(body), "response")) as [IncomingMessage];
      let content = await buffer(reply);
      if (reply.statusCode === 200 && reply.headers["content-type"]?.startsWith("text/html")) {
        const html = content.toString();
        state.served.getOrInsert(page, new Set()).add(html);
        content = Buffer.from(state.build.page?.(page, html) ?? html);
      }
      delete reply.headers["transfer-encoding"];
      const cache = page.startsWith("/static/") ? { "cache-control": "max-age=600" } : {};
      response.writeHead(reply.statusCode ?? 502, { ...reply.headers, ...cache, "content-length": content.length });
      response.end(content);
    },
  });
  return Object.assign(state, server);
}
