// Whether the page is as the latest read found it, as far as that can change with no new styles or layout.

/** @type {{ elements: Element[], facts: unknown[] } | undefined} */
let noted;

/** @param {Element[]} elements */
function liveFacts(elements) {
  const { offsetLeft, offsetTop, scale } = /** @type {VisualViewport} */ (visualViewport);
  /** @type {unknown[]} */
  const facts = [location.href, focusedElement(), nodesTold, scrollX, scrollY, offsetLeft, offsetTop, scale];
  for (const element of elements) {
    const field = /** @type {HTMLInputElement} */ (element);
    if (element.localName === "input") facts.push(field.checked, field.value);
    else facts.push(field.value, element.scrollLeft, element.scrollTop);
  }
  return facts;
}

/** @param {Element[]} elements */
const noteFacts = (elements) => void (noted = { elements, facts: liveFacts(elements) });

function isAsNoted() {
  // An animation can run on without styles being worked out.
  const animated = watchedRoots.values().some((root) => root.getAnimations().some(({ playState }) => playState === "running"));
  const was = noted;
  return was !== undefined && !animated && liveFacts(was.elements).every((fact, index) => Object.is(fact, was.facts[index]));
}
