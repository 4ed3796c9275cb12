// The backend of the club page: sign-up by one-time code, notes, and a reply that streams.

import { randomInt } from "node:crypto";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Handler } from "./site.ts";

const REPLY = "The club opens at nine and closes at five. Members may bring one guest.";

export function clubApi(): Handler {
  const codes = new Map<string, string>();
  const notes: string[] = [];

  return async (path, request, response) => {
    const send = (status: number, body: unknown = {}) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const body = (request.method === "POST" ? await json(request) : {}) as Record<string, string>;

    switch (`${request.method} ${path}`) {
      case "POST sign-up":
        if (codes.has(body.email)) return send(409);
        codes.set(body.email, String(randomInt(100_000, 1_000_000)));
        return send(200);
      case "POST inbox":
        return send(200, { code: codes.get(body.email) });
      case "POST verify":
        return send(codes.get(body.email) === body.code ? 200 : 403);
      case "GET notes":
        return send(200, notes);
      case "POST notes":
        notes.unshift(body.text);
        return send(200);
      case "POST outage":
        await sleep(900);
        return send(503);
      case "POST ask":
        response.writeHead(200, { "content-type": "text/plain", "x-content-type-options": "nosniff" });
        for (const word of REPLY.split(" ")) {
          response.write(`${word} `);
          await sleep(80);
        }
        return void response.end();
      default:
        return send(404);
    }
  };
}
