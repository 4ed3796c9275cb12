// Stands in front of the app and makes it a changed build, by rewriting pages or requests.

import { once } from "node:events";
import { type IncomingHttpHeaders, type IncomingMessage, request as send } from "node:http";
import { buffer } from "node:stream/consumers";
import { type Site, site } from "../../examples/apps/site.ts";

export interface Build {
  name: string;
  /** A change to what the app shows. `page` is the path with each id as `*`. */
  page?(page: string, html: string): string;
  /** A change to what the app does with a form or a query. */
  fields?(page: string, fields: URLSearchParams): void;
}

/** One request for a page, and the page. */
export interface Exchange {
  page: string;
  fields: string;
  html: string;
}

export interface Proxy extends Site {
  build: Build;
  /** The exchanges of each browser session. Every case has a session of its own. */
  sessions: Exchange[][];
}

/** Whether the build would have made the exchange go differently. */
export function alters(build: Build, { page, fields, html }: Exchange): boolean {
  const sent = new URLSearchParams(fields);
  build.fields?.(page, sent);
  return sent.toString() !== fields || (build.page?.(page, html) ?? html) !== html;
}

export async function proxy(upstream: string, port: number): Promise<Proxy> {
  const state = { build: { name: "unchanged" } as Build, sessions: [] as Exchange[][] };
  const assets = new Map<string, [IncomingHttpHeaders, Buffer]>();
  const server = await site(port, {
    "/": async (_path, request, response) => {
      const url = new URL(request.url ?? "/", upstream);
      const page = url.pathname.replaceAll(/\/\d+\//g, "/*/");
      const asset = assets.get(page);
      if (asset) return void response.writeHead(200, asset[0]).end(asset[1]);

      const form = new URLSearchParams((await buffer(request)).toString());
      const fields = request.method === "POST" ? form : url.searchParams;
      state.build.fields?.(page, fields);
      const body = form.toString();
      const headers = { ...request.headers, "content-length": Buffer.byteLength(body) };
      const sent = send(new URL(upstream), { path: url.pathname + url.search, method: request.method, headers });
      const [reply] = (await once(sent.end(body), "response")) as [IncomingMessage];
      let content = await buffer(reply);
      if (page.startsWith("/admin/") && reply.headers["content-type"]?.startsWith("text/html")) {
        const html = content.toString();
        if (!request.headers.cookie) state.sessions.push([]);
        state.sessions.at(-1)?.push({ page, fields: fields.toString(), html });
        content = Buffer.from(state.build.page?.(page, html) ?? html);
      }
      delete reply.headers["transfer-encoding"];
      reply.headers["content-length"] = String(content.length);
      if (reply.statusCode === 200 && (page.startsWith("/static/") || page === "/admin/jsi18n/")) {
        assets.set(page, [{ "content-type": reply.headers["content-type"], "cache-control": "max-age=600" }, content]);
      }
      response.writeHead(reply.statusCode ?? 502, reply.headers).end(content);
    },
  });
  return Object.assign(state, server);
}
