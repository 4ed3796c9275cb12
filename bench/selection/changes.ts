// Seeded UI changes, drawn from the pages that the suite visits, and faults of logic alone.

import { hash } from "node:crypto";
import type { Build, Exchange } from "./proxy.ts";

interface Target {
  page: string;
  /** Its markup; for a message, the words of it that do not vary. */
  html: string;
  text: string;
  kind: "link" | "button" | "field" | "heading" | "message";
}

const PATTERNS: [Target["kind"], RegExp][] = [
  ["link", /<a [^>]*href="[/?][^>]*>\s*([^<>]+?)\s*<\/a>/g],
  ["button", /<input type="submit"[^>]*value="([^"]+)"[^>]*>/g],
  ["field", /<label [^>]*>([^<>]+)<\/label>/g],
  ["heading", /<h[12][^>]*>([^<>]+)<\/h[12]>/g],
];
const MESSAGE = /<(?:li class="success"|p class="errornote"|ul class="errorlist[^>]*><li)>(.*?)<\/(?:li|p)>/gs;
/** A phone never shows it, so a change to it would be no change. */
const SIDEBAR = /<nav [^>]*id="nav-sidebar".*?<\/nav>/s;
const OTHER = "Something else";

const EDITS: Record<Target["kind"], Record<string, (target: Target) => string>> = (() => {
  const rename = ({ html, text }: Target) => {
    const at = html.includes(`value="${text}"`) ? html.indexOf(`value="${text}"`) + 7 : html.lastIndexOf(text);
    return html.slice(0, at) + OTHER + html.slice(at + text.length);
  };
  const remove = () => "";
  const duplicate = ({ html }: Target) => `${html} ${html}`;
  const add = ({ html }: Target) => `${html} <button type="button">${OTHER}</button>`;
  const disable = ({ html }: Target) => html.replace("<input", "<input disabled");
  const redirect = ({ html }: Target) => html.replace(/href="[^"]*"/, 'href="/admin/flatpages/"');
  return {
    link: { rename, remove, duplicate, redirect, add },
    button: { rename, remove, duplicate, disable },
    field: { rename, remove, add },
    heading: { rename, remove },
    message: { rename, remove },
  };
})();

function targets(served: Exchange[]): Target[] {
  const found = new Map<string, Target>();
  const note = (target: Target) => found.set(`${target.page} ${target.html}`, target);
  for (const { page, html: whole } of served) {
    const html = whole.replace(SIDEBAR, "");
    for (const [kind, pattern] of PATTERNS) {
      // What a case created is named anew in each run, so it could not be found again.
      const fixed = html.matchAll(pattern).filter((match) => !match[0].includes("made-"));
      for (const match of fixed) note({ page, kind, html: match[0], text: match[1] });
    }
    for (const [, message] of html.matchAll(MESSAGE)) {
      const text = message.split("”").at(-1)?.trim().split("\n")[0] ?? "";
      note({ page, kind: "message", html: text, text });
    }
  }
  return [...found.keys()].toSorted().map((key) => found.get(key) as Target);
}

/**
 * In each five changes, one is to a message behind a form, three are to elements that a case names and
 * comes across, and one is to any element. One in ten is made on every page that has the element.
 */
export function uiChanges(sessions: Exchange[][], cases: string[], seed: string, count: number): Build[] {
  const all = targets(sessions.flat());
  const names = ({ page, text }: Target, at: number) =>
    cases[at].toLowerCase().includes(`"${text.toLowerCase()}"`) && sessions[at].some((visit) => visit.page === page);
  const mentioned = all.filter((target) => target.kind !== "message" && cases.some((_, at) => names(target, at)));
  const pools = [all.filter(({ kind }) => kind === "message"), mentioned, mentioned, mentioned, all];
  const builds = new Map<string, Build>();
  for (let draw = 0; builds.size < count; draw++) {
    const dice = hash("sha256", `${seed} ${draw}`, "buffer");
    const pick = <T>(items: T[], die: number): T => items[dice.readUInt32BE(4 * die) % items.length];
    const pool = pools[builds.size % pools.length];
    // The page is drawn first, or the pages with the most links would take most of the changes.
    const page = pick([...new Set(pool.map((target) => target.page))], 0);
    const target = pick(pool.filter((other) => other.page === page), 1);
    const [verb, edit] = pick(Object.entries(EDITS[target.kind]), 2);
    const everywhere = builds.size % 10 === 7;
    const name = `${verb} ${target.kind} "${target.text}" on ${everywhere ? "every page" : page}`;
    builds.set(name, {
      name,
      page: (shown, html) => (everywhere || shown === page ? html.replaceAll(target.html, () => edit(target)) : html),
    });
  }
  return [...builds.values()];
}

function fault(name: string, page: string, field: string, edit: (value: string) => string): Build {
  return {
    name,
    fields: (shown, fields) => {
      const value = fields.get(field);
      if (shown === page && value !== null) fields.set(field, edit(value));
    },
  };
}

/** Every page is built as before; only what the app does with its input differs. */
export const LOGIC_FAULTS: Build[] = [
  fault("every group is saved under a wrong name", "/admin/auth/group/add/", "name", (name) => name && "wrong"),
  fault("Japanese is dropped from group names", "/admin/auth/group/add/", "name", (name) => name.replaceAll(/[^ -~]/g, "")),
  fault("long group names are cut", "/admin/auth/group/add/", "name", (name) => name.slice(0, 40)),
  fault("the search finds nothing", "/admin/auth/user/", "q", () => "nobody"),
  fault("the search finds no inactive user", "/admin/auth/user/", "q", (text) => text.replace("margaret", "nobody")),
  fault("the staff filter is inverted", "/admin/auth/user/", "is_staff__exact", (flag) => (flag === "1" ? "0" : "1")),
  fault("redirects lose their query", "/admin/redirects/redirect/add/", "new_path", (path) => path.split("?")[0]),
];
