// The connection to the daemon, which comes back by itself after a break.

/** @import { Command, Reply } from "./messages" */

/** @type {WebSocket | undefined} */
let socket;

/** @param {Command} command */
export function send(command) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
}

/** @param {{ reply(reply: Reply): void, frame(image: Blob): Promise<void>, closed(): void }} listener */
export function connect(listener) {
  socket = new WebSocket("socket");
  socket.addEventListener("message", ({ data }) => {
    if (typeof data === "string") listener.reply(JSON.parse(data));
    else void listener.frame(data).finally(() => send({ type: "drawn" }));
  });
  socket.addEventListener("close", () => {
    listener.closed();
    setTimeout(() => connect(listener), 2000);
  });
}
