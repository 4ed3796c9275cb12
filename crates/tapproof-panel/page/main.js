// Starts the page, and hands each message from the daemon to the part that shows it.

import { get, sentence, toast } from "./dom.js";
import { draftSaved, showDraft } from "./draft.js";
import * as inspector from "./inspector.js";
import { drawFrame } from "./mirror.js";
import { connect } from "./socket.js";
import { showDaemonGone, showStatus } from "./status.js";
import { showTimeline } from "./timeline.js";

connect({
  frame: drawFrame,
  closed() {
    showDaemonGone();
    inspector.release();
  },
  reply(reply) {
    switch (reply.type) {
      case "state":
        for (const show of [showStatus, showTimeline, showDraft]) show(reply);
        break;
      case "element":
        inspector.show(reply.element);
        break;
      case "saved":
        draftSaved();
        toast(`Saved ${reply.path}`);
        break;
      case "failed":
        toast(`${sentence(reply.error.message)} ${reply.error.nextAction}`);
        break;
    }
  },
});

get("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
});
