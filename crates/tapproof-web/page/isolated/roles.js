// What an element is and holds, in tapproof's vocabulary of roles and states.

/** The bits of `States` in tapproof-screen; a test keeps the two in step. */
const STATE = {
  DISABLED: 1,
  CHECKED: 2,
  CHECKABLE: 4,
  SELECTED: 8,
  FOCUSED: 16,
  EXPANDED: 32,
  CLICKABLE: 64,
  SCROLLABLE: 128,
  MULTILINE: 256,
  READONLY: 512,
  SECURE: 1024,
};

/**
 * Turns `{ role: "name name" }` round.
 * @param {Record<string, string>} table
 */
const byName = (table) => new Map(Object.entries(table).flatMap(([role, names]) => names.split(" ").map((name) => [name, role])));

const ARIA_ROLES = byName({
  button: "button",
  textbox: "textbox searchbox spinbutton",
  heading: "heading",
  link: "link",
  image: "img image",
  checkbox: "checkbox menuitemcheckbox",
  radio: "radio menuitemradio",
  switch: "switch",
  slider: "slider",
  select: "combobox",
  option: "option treeitem",
  tab: "tab",
  menu: "menu menubar",
  menuitem: "menuitem",
  list: "list listbox tree feed",
  item: "listitem",
  table: "table grid treegrid",
  row: "row",
  cell: "cell gridcell columnheader rowheader",
  dialog: "dialog alertdialog",
  alert: "alert",
  progress: "progressbar meter",
  toolbar: "toolbar tablist",
  group: "none presentation generic group radiogroup region status tabpanel navigation",
});

const TAG_ROLES = byName({
  button: "button summary",
  textbox: "textarea",
  heading: "h1 h2 h3 h4 h5 h6",
  image: "img canvas video",
  option: "option",
  list: "ul ol menu",
  item: "li",
  table: "table",
  row: "tr",
  cell: "td th",
  dialog: "dialog",
  progress: "progress meter",
  webview: "iframe frame object embed",
});

const INPUT_ROLES = byName({
  button: "button submit reset image file",
  checkbox: "checkbox",
  radio: "radio",
  slider: "range",
  date: "date datetime-local month week time",
  select: "color",
});

const TOGGLES = new Set(["checkbox", "radio", "switch"]);
const NAMED_BY_CONTENT = new Set([...TOGGLES, "button", "link", "heading", "option", "tab", "menuitem"]);
const CONTROLS = new Set([...TOGGLES, "button", "textbox", "link", "slider", "select", "option", "date", "tab", "menuitem"]);

/** @param {Element} element */
const isEditingHost = (element) =>
  /** @type {HTMLElement} */ (element).isContentEditable === true && !element.parentElement?.isContentEditable;

/** @param {Element} element */
function nativeRole(element) {
  const tag = element.localName;
  if (element instanceof HTMLInputElement) {
    return element.type === "checkbox" && element.hasAttribute("switch") ? "switch" : (INPUT_ROLES.get(element.type) ?? "textbox");
  }
  if (element instanceof HTMLSelectElement) return "select";
  if (tag === "a") return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "group";
  const editable = element.hasAttribute("contenteditable") ? isEditingHost(element) : tag === "body" && document.designMode === "on";
  return editable ? "textbox" : (TAG_ROLES.get(tag) ?? "group");
}

/** @param {Element} element */
function roleOf(element) {
  const native = nativeRole(element);
  const stated = element.getAttribute("role");
  if (!stated) return native;
  const role = stated.toLowerCase().split(/\s+/).map((name) => ARIA_ROLES.get(name)).find(Boolean) ?? native;
  // A field is operated as what it is, whatever it is called; and no control can give up its role.
  const stays = native === "textbox" || native === "select" || native === "webview" || (role === "group" && CONTROLS.has(native));
  return stays ? native : role;
}

/** Fields that were ever seen secure; "show password" does not make them readable. @type {WeakSet<Element>} */
const secureFields = new WeakSet();

/** @param {Element} element */
function isSecure(element) {
  const secure =
    /** @type {HTMLInputElement} */ (element).type === "password" ||
    /-password\b/.test(element.getAttribute("autocomplete") ?? "") ||
    /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));
  if (secure) secureFields.add(element);
  return secureFields.has(element);
}

/**
 * The text of an editor, a line per block. `innerText` doubles the breaks around paragraphs and empty lines.
 * @param {Element} host
 */
function editedText(host) {
  /** @type {string[]} */
  const lines = [];
  /** @type {string | undefined} */
  let line;
  const endLine = () => (line !== undefined && lines.push(line), (line = undefined));
  /** @param {Element} element */
  const gather = (element) => {
    const keepsSpace = getComputedStyle(element).whiteSpaceCollapse !== "collapse";
    for (const child of childrenOf(element)) {
      if (child instanceof Text) {
        const text = keepsSpace ? child.data : child.data.replace(/[ \t]*\n[ \t\n]*/g, " ");
        // The editor keeps typed spaces from collapsing by storing some as no-break spaces.
        if (keepsSpace || line !== undefined || text !== " ") line = (line ?? "") + (keepsSpace ? text : text.replaceAll("\u00a0", " "));
      } else if (child instanceof HTMLBRElement) {
        line ??= "";
        endLine();
      } else if (child instanceof Element) {
        const { display } = getComputedStyle(child);
        if (display === "none") continue;
        if (!display.startsWith("inline")) endLine();
        gather(child);
        if (!display.startsWith("inline")) endLine();
      }
    }
  };
  gather(host);
  endLine();
  return lines.join("\n");
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {string | null}
 */
function valueOf(element, role) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLProgressElement) return element.position < 0 ? null : String(element.value);
  const native = /** @type {{ value?: unknown }} */ (element).value;
  const field = element.matches("input, textarea, meter");
  const amount = element.getAttribute("aria-valuenow");
  switch (role) {
    case "textbox": {
      const text = field ? String(native) : (amount ?? editedText(element));
      // That a secure field holds something is all that leaves the page.
      return text && isSecure(element) ? "•" : text;
    }
    case "select":
      return field ? String(native) : contentText(element);
    default:
      return field ? String(native) : amount && String(Number(amount));
  }
}

const VALUED = new Set(["textbox", "select", "slider", "date", "progress"]);

/**
 * @param {Element} element
 * @param {string} role
 */
function statesOf(element, role) {
  const field = /** @type {HTMLInputElement & HTMLOptionElement} */ (element);
  let states = 0;
  const stated = element.matches("[aria-pressed], [aria-checked], [aria-current], [aria-selected], [aria-expanded], [aria-readonly]");
  /** @param {string} name */
  const says = (name) => stated && element.getAttribute(name) === "true";
  if (element.matches(":disabled") || element.closest("[aria-disabled=true]")) states |= STATE.DISABLED;
  if (stated && element.hasAttribute("aria-pressed")) states |= STATE.CHECKABLE;
  const nativeToggle = element instanceof HTMLInputElement && TOGGLES.has(field.type);
  if (nativeToggle ? field.checked : says("aria-checked") || says("aria-pressed")) states |= STATE.CHECKED;
  const current = stated && (element.getAttribute("aria-current") ?? "false") !== "false";
  if (says("aria-selected") || current || (role === "option" && field.selected)) states |= STATE.SELECTED;
  if (says("aria-expanded") || (element.localName === "summary" && element.matches("[open] > *"))) states |= STATE.EXPANDED;
  if (role === "textbox") {
    if (field.readOnly || says("aria-readonly")) states |= STATE.READONLY;
    if (!(element instanceof HTMLInputElement) && element.getAttribute("aria-multiline") !== "false") states |= STATE.MULTILINE;
    if (isSecure(element)) states |= STATE.SECURE;
  }
  return states;
}

/** @param {Element} element */
function idOf(element) {
  if (!element.matches("[id], [data-testid], [data-test-id], [data-test], [data-cy]")) return null;
  return ["data-testid", "data-test-id", "data-test", "data-cy", "id"].map((name) => element.getAttribute(name)).find(Boolean) ?? null;
}

/**
 * What the developer calls a control that has neither name nor id: its field name, or a class that is a word.
 * @param {Element} element
 */
function nicknameOf(element) {
  const words = [...element.classList].filter((name) => /^[a-z]+([-_]+[a-z]+)*$/i.test(name));
  const icon = words.findLast((name) => /(^|-)(icon|fa|bi|mdi)-/.test(name));
  // Many classes are styling, and say nothing of what it is.
  return element.getAttribute("name") ?? icon ?? (element.classList.length <= 2 ? words[0] : undefined) ?? null;
}
