// Serves third-party web apps with one fault each. An edit that no longer applies is an error, never a healthy app.

import { readFileSync } from "node:fs";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { folder, type Handler } from "../../examples/apps/site.ts";

const TODOMVC = join(import.meta.dirname, "../../examples/node_modules/todomvc/examples/vanillajs");

const TODOMVC_EDITS: Record<string, [file: string, from: string, to: string]> = {
  "dead-clear": ["js/controller.js", "that.removeCompletedItems();", ""],
  "count-all": ["js/controller.js", "'updateElementCount', todos.active", "'updateElementCount', todos.total"],
  "cut-title": ["js/model.js", "title: title.trim()", "title: title.trim().slice(0, 28)"],
  "swapped-filter": ["js/controller.js", "read({ completed: false }", "read({ completed: true }"],
  "double-add": ["js/controller.js", "that.addItem(title);", "that.addItem(title); that.addItem(title);"],
  "partial-toggle": ["js/controller.js", "!completed }, function (data) {", "!completed }, function (data) { data.pop();"],
  forgetful: ["js/store.js", "if (!localStorage[name])", "if (true)"],
  "kept-input": ["js/controller.js", "that.view.render('clearNewTodo');", ""],
  reversed: ["js/template.js", "view = view + template;", "view = template + view;"],
  "wrong-plural": ["js/template.js", "activeTodos === 1 ? '' : 's'", "'s'"],
  "renamed-clear": ["js/template.js", "'Clear completed ('", "'Remove finished ('"],
  "renamed-filter": ["index.html", ">Active<", ">Open<"],
};

export function todomvc(change: string | undefined): Handler {
  for (const [file, from] of Object.values(TODOMVC_EDITS)) {
    if (!readFileSync(join(TODOMVC, file), "utf8").includes(from)) throw new Error(`${file} no longer holds ${from}`);
  }
  return folder(TODOMVC, (path, body) => {
    const [file, from, to] = TODOMVC_EDITS[change ?? ""] ?? [];
    return from && file === (path || "index.html") ? body.toString().replace(from, to ?? "") : body;
  });
}

const DJANGO_EDITS: Record<string, { url?: [RegExp, string]; page?: [RegExp, string] }> = {
  "ignored-search": { url: [/q=[^&]*/, "q="] },
  "silent-refusal": { page: [/<p class="errornote">.*?<\/p>/gs, ""] },
  "wrong-email": { page: [/admin@example\.com/g, "admin@example.org"] },
  "silent-validation": { page: [/<ul class="errorlist".*?<\/ul>/gs, ""] },
};

/** A proxy in front of the Django admin at `upstream`. */
export function django(upstream: string, change: string | undefined): Handler {
  return async (_path, incoming, response) => {
    const { url, page } = DJANGO_EDITS[change ?? ""] ?? {};
    const path = url ? incoming.url?.replace(...url) : incoming.url;
    const answer = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { path, method: incoming.method, headers: incoming.headers };
      incoming.pipe(request(upstream, options, resolve).on("error", reject));
    });
    if (page && answer.headers["content-type"]?.startsWith("text/html")) {
      const { "content-length": _, ...headers } = answer.headers;
      response.writeHead(answer.statusCode ?? 500, headers).end((await text(answer)).replace(...page));
    } else {
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers));
    }
  };
}
