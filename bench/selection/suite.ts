// The benchmark's suite: exact cases that browse the admin, and some that send its forms.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const link = (label: string) => [`scroll-to --label "${label}" --role link`, `tap --label "${label}" --role link`];
const press = (label: string) => [`scroll-to --label "${label}" --role button`, `tap --label "${label}" --role button`];
const fill = (label: string, text: string) => [`fill --label "${label}" --role textbox "${text}"`];
const shows = (...texts: string[]) => texts.map((text) => `expect --text "${text}"`);
const has = (role: string, ...labels: string[]) => labels.map((label) => `expect --label "${label}" --role ${role}`);
const via = (...labels: string[]) => labels.flatMap(link);

type Case = [title: string, steps: string[], expected: string[]];

const addGroup = (title: string, name: string): Case => [
  title,
  [...via("Groups", "ADD GROUP"), ...fill("Name:", name), ...press("Save")],
  shows("was added successfully.", name),
];
const search = (name: string): Case => [
  `Search for ${name}`,
  [...via("Users"), ...fill("Search", name), ...press("Search")],
  [...has("link", name), ...shows("1 result")],
];
const addRedirect = (title: string, to: string): Case => [
  title,
  [
    ...via("Redirects", "ADD REDIRECT"),
    `set --label "Site:" --role select example.com`,
    ...fill("Redirect from:", "/made-${UNIQUE}/"),
    ...fill("Redirect to:", to),
    ...press("Save"),
  ],
  shows("was added successfully.", to),
];

const CASES: Case[] = [
  ["List groups", via("Groups"), [...shows("Select group to change"), ...has("link", "Editors", "Support")]],
  ["Open a group", via("Groups", "Editors"), [...shows("Change group"), `expect --label "Name:" --value "Editors"`]],
  ["A group's history", via("Groups", "Support", "HISTORY"), shows("Change history: Support")],
  ["The form for a group", via("Groups", "ADD GROUP"), [...has("textbox", "Name:"), ...has("button", "Save and add another")]],
  ["List users", via("Users"), [...shows("Select user to change"), ...has("link", "grace", "linus")]],
  [
    "Filter staff",
    [...via("Users"), `scroll-to --label "Yes" --near "By staff status"`, `tap --label "Yes" --near "By staff status"`],
    [...has("link", "grace"), `expect --not-text "linus"`],
  ],
  ["Open a user", via("Users", "grace"), [...shows("Change user"), `expect --label "Email address:" --value "grace@example.com"`]],
  ["An inactive user", via("Users", "margaret"), [`expect --label "Active" --role checkbox --unchecked`]],
  ["A user's history", via("Users", "linus", "HISTORY"), shows("Change history: linus")],
  ["The form for a user", via("Users", "ADD USER"), [...has("textbox", "Username:"), ...has("button", "Save")]],
  ["The form for my password", via("CHANGE PASSWORD"), [...shows("Password change"), ...has("textbox", "New password:")]],
  ["The accounts section", via("AUTHENTICATION AND AUTHORIZATION"), has("link", "Groups", "Users")],
  ["List sites", via("Sites"), [...shows("Select site to change"), ...has("link", "example.com")]],
  ["Open a site", via("Sites", "example.com"), [...shows("Change site"), ...has("textbox", "Display name:")]],
  ["A site's history", via("Sites", "example.com", "HISTORY"), shows("Change history: example.com")],
  ["The form for a site", via("Sites", "ADD SITE"), [...has("textbox", "Domain name:"), ...has("button", "Save")]],
  ["List redirects", via("Redirects"), [...shows("Select redirect to change"), ...has("link", "/blog/")]],
  ["Open a redirect", via("Redirects", "/blog/"), [`expect --label "Redirect to:" --value "/news/"`]],
  ["A redirect's history", via("Redirects", "/blog/", "HISTORY"), shows("Change history")],
  ["List flat pages", via("Flat pages"), [...shows("Select flat page to change"), ...has("link", "/about/")]],
  ["Open a flat page", via("Flat pages", "/about/"), [`expect --label "Title:" --value "About us"`]],
  ["A flat page's history", via("Flat pages", "/about/", "HISTORY"), shows("Change history")],
  ["The form for a flat page", via("Flat pages", "ADD FLAT PAGE"), has("textbox", "URL:", "Content:")],
  addGroup("Add a group", "made-${UNIQUE}"),
  addGroup("Add a group in Japanese", "made-東京-${UNIQUE}"),
  addGroup("Add a group with a long name", "made-by-the-committee-for-very-long-names-${UNIQUE}"),
  addGroup("Add a group with punctuation", "made-R&D <${UNIQUE}>"),
  ["A group needs a name", [...via("Groups", "ADD GROUP"), ...press("Save")], shows("This field is required.")],
  search("grace"),
  search("linus"),
  search("margaret"),
  addRedirect("Add a redirect", "/made-to-${UNIQUE}/"),
  addRedirect("Add a redirect with a query", "/made-to-${UNIQUE}/?from=old"),
  addRedirect("Add a redirect to another site", "https://example.com/made-${UNIQUE}"),
];

/** Writes the suite into `folder`, and returns the text of each case. */
export function writeSuite(folder: string, url: string): string[] {
  const list = (items: string[]) => items.map((item) => `- \`${item}\`\n`).join("");
  const files = new Map([["qa-suite.md", `---\nsuite: Django admin\napp_url: ${url}/admin/\n---\n`]]);
  for (const [index, [title, steps, expected]] of CASES.entries()) {
    const id = `TC-${String(index + 1).padStart(3, "0")}`;
    const quick = expected.map((item) => `${item} --timeout 1000`);
    files.set(`cases/${id}.md`, `---\nid: ${id}\ntitle: ${title}\n---\n## Steps\n${list(steps)}\n## Expected\n${list(quick)}`);
  }
  mkdirSync(join(folder, "cases"), { recursive: true });
  for (const [name, text] of files) writeFileSync(join(folder, name), text);
  return [...files.values()].slice(1);
}
