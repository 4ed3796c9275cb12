// The page's share in entering text and setting values. A refusal is `{ code, message }`, and touches nothing.

/** @typedef {{ code: "unsupported" | "invalid_value" | "not_editable", message: string }} Refusal */

/**
 * Focuses a field and selects its text, so that what is typed next replaces it.
 * @param {Element} element
 * @param {boolean} multiline Whether the new text has several lines.
 * @returns {Refusal | "ready"}
 */
function selectText(element, multiline) {
  const field = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element : undefined;
  if (!(element instanceof HTMLElement) || !element.matches(":read-write")) {
    return { code: "not_editable", message: "this element takes no text" };
  }
  if (multiline && element instanceof HTMLInputElement) {
    return { code: "unsupported", message: "this field holds one line, and the text has a line break" };
  }
  element.focus({ preventScroll: true });
  if (focusedElement() !== element) return { code: "not_editable", message: "the field gives the focus away, so text would go elsewhere" };
  if (field) field.select();
  else getSelection()?.selectAllChildren(element);
  return "ready";
}

/**
 * Sets what has a picker on a phone, as that picker would.
 * @param {Element} element
 * @param {string} value
 * @returns {Refusal | "set" | "widget"} A widget has to be operated by keys or taps.
 */
function pickValue(element, value) {
  if (element instanceof HTMLSelectElement) {
    const options = [...element.options].filter((option) => !option.matches(":disabled"));
    const named = (/** @type {string} */ wanted) => options.find(({ label }) => tidy(label).normalize() === tidy(wanted).normalize());
    const chosen = (element.multiple && !named(value) ? value.split(",") : [value]).map(named);
    if (chosen.includes(undefined)) {
      const offered = options.slice(0, 30).map(({ label }) => JSON.stringify(label));
      return { code: "invalid_value", message: `the select offers ${offered.join(", ")}, and not ${JSON.stringify(value)}` };
    }
    element.selectedIndex = -1;
    for (const option of options) if (chosen.includes(option)) option.selected = true;
  } else if (element instanceof HTMLInputElement) {
    // A copy shows what the browser would make of the value.
    const trial = Object.assign(/** @type {HTMLInputElement} */ (element.cloneNode()), { value });
    const kept = element.type === "range" ? value.trim() !== "" && Number(trial.value) === Number(value) : trial.value === value;
    if (element.readOnly && element.type !== "range") return { code: "not_editable", message: "the field is read-only" };
    if (!kept || trial.validity.rangeOverflow || trial.validity.rangeUnderflow) {
      const limits = ["min", "max", "step"].flatMap((name) => (element.hasAttribute(name) ? `${name} ${element.getAttribute(name)}` : []));
      const form = { date: "YYYY-MM-DD", time: "HH:MM", month: "YYYY-MM", week: "YYYY-Www", "datetime-local": "YYYY-MM-DDTHH:MM", color: "#rrggbb" }[element.type];
      return { code: "invalid_value", message: `${JSON.stringify(value)} does not fit (${[form ?? "a number", ...limits].join(", ")})` };
    }
    element.value = value;
  } else {
    const [least, most] = ["aria-valuemin", "aria-valuemax"].map((name) => parseFloat(element.getAttribute(name) ?? ""));
    if (roleOf(element) === "slider" && (Number.isNaN(parseFloat(value)) || Number(value) < least || Number(value) > most)) {
      return { code: "invalid_value", message: `the slider takes a number from ${least} to ${most}, and not ${JSON.stringify(value)}` };
    }
    if (roleOf(element) === "slider") /** @type {HTMLElement} */ (element).focus({ preventScroll: true });
    return "widget";
  }
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
  return "set";
}
