// The club page: a home for three third-party widgets, and for flows that need a backend.
// `?fault=NAME` breaks saving a note: dead, lost, late-error or rollback.

const fault = new URLSearchParams(location.search).get("fault");
const { IMask, noUiSlider, flatpickr } = /** @type {any} */ (window);

/** @param {string} selector */
const one = (selector) => /** @type {HTMLInputElement} */ (document.querySelector(selector));

/** @param {string} text */
const say = (text) => void (one("[role=status]").textContent = text);

/**
 * @param {string} path
 * @param {object} body
 */
const post = (path, body = {}) => fetch(`api/${path}`, { method: "POST", body: JSON.stringify(body) });

/**
 * @param {string} selector
 * @param {(fields: Record<string, FormDataEntryValue>, form: HTMLFormElement) => unknown} handle
 */
function onSubmit(selector, handle) {
  one(selector).addEventListener("submit", (event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    handle(Object.fromEntries(new FormData(form)), form);
  });
}

addEventListener("hashchange", () => say(""));

const digits = [...one("#code").querySelectorAll("input")];
onSubmit("#sign-up", async (fields) => {
  if (!(await post("sign-up", fields)).ok) return say("That address is taken.");
  one("#code").hidden = false;
  digits[0].focus();
});
for (const [index, digit] of digits.entries()) {
  digit.addEventListener("input", async () => {
    if (index + 1 < digits.length) return digits[index + 1].focus();
    const email = one("[name=email]").value;
    const reply = await post("verify", { email, code: digits.map((box) => box.value).join("") });
    say(reply.ok ? `Welcome, ${email}` : "That code is wrong.");
  });
}

IMask(one("[name=phone]"), { mask: "(000) 000-0000" });
flatpickr(one("[name=day]"), { defaultDate: "2030-05-01" });
const guests = noUiSlider.create(one("#guests"), {
  start: 2,
  step: 1,
  range: { min: 1, max: 12 },
  handleAttributes: [{ "aria-label": "Guests" }],
});
onSubmit("#book", ({ phone, room, day, time }) =>
  say(`Booked: ${room} for ${Number(guests.get())} on ${day} at ${time}. We will call ${phone}.`),
);

/** @param {string} text */
const row = (text) => Object.assign(document.createElement("li"), { textContent: text });

async function listNotes() {
  /** @type {string[]} */
  const notes = await (await fetch("api/notes")).json();
  one("#notes ul").replaceChildren(...notes.map(row));
}
onSubmit("#note", async (fields, form) => {
  if (fault === "dead") return;
  form.reset();
  if (fault === "lost") return;
  one("#notes ul").prepend(row(String(fields.text)));
  if (fault === "late-error") return setTimeout(() => say("Could not save."), 300);
  if (!(await post(fault === "rollback" ? "outage" : "notes", fields)).ok) await listNotes();
});
await listNotes();

one("#locate").addEventListener("click", () =>
  navigator.geolocation.getCurrentPosition(
    () => say("The nearest club is in Shiba."),
    (error) => say(error.code === error.PERMISSION_DENIED ? "Location is turned off." : "Location is unknown."),
  ),
);

one("#ask").addEventListener("click", async () => {
  let text = "";
  const { body } = await post("ask");
  for await (const words of body?.pipeThrough(new TextDecoderStream()) ?? []) say((text += words));
});
