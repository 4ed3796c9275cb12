// Finding and making elements. Text always goes in as text, never as markup.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typed(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return element;
}

/** @param {string} id */
export function get(id) {
  return typed(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {Map<string, string>} */
const filledFrom = new Map();

/**
 * Rebuilds an element only when its data differ, so that focus, scrolling and a press in progress survive.
 * @param {string} id
 * @param {unknown} data
 * @param {() => (Node | string)[]} children
 */
export function fill(id, data, children) {
  const key = JSON.stringify(data);
  if (filledFrom.get(id) === key) return;
  filledFrom.set(id, key);
  get(id).replaceChildren(...children());
}

/**
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  fill(id, text, () => [text]);
}

/**
 * The pieces of a command, such that a line never breaks inside a flag.
 * @param {string} command
 */
export function unbroken(command) {
  return command.split(/(--[a-z-]{2,20})/).map((piece, index) => (index % 2 ? make("span", { className: "flag" }, piece) : piece));
}

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  clearTimeout(toastTimer);
  Object.assign(get("toast"), { textContent: text, hidden: false });
  toastTimer = setTimeout(() => (get("toast").hidden = true), 2500 + text.length * 50);
}

/** @param {string} text */
export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");
}
