// The apps that are plain files: TodoMVC, a broken copy of it, and the club page with its widgets.

import { join } from "node:path";
import { clubApi } from "./club.ts";
import { folder, type Handler } from "./site.ts";

const packages = join(import.meta.dirname, "../node_modules");

/** Makes "Clear completed" in the React example do nothing. */
function breakClearing(path: string, body: Buffer): Buffer | string {
  return path.endsWith("react/js/app.jsx") ? body.toString().replace("this.props.model.clearCompleted();", "") : body;
}

export function pages(): Record<string, Handler> {
  return {
    "/todomvc/": folder(join(packages, "todomvc/examples")),
    "/broken-todomvc/": folder(join(packages, "todomvc/examples"), breakClearing),
    "/packages/": folder(packages),
    "/club/api/": clubApi(),
    "/club/": folder(join(import.meta.dirname, "club")),
  };
}
