/**
 * Finds the first visible element for a CSS selector, or else the first. " >>> " enters a shadow root.
 * @param {string} selector
 * @returns {Element | null}
 */
function queryElement(selector) {
  /** @type {(Document | ShadowRoot)[]} */
  let roots = [document];
  /** @type {Element[]} */
  let found = [];
  for (const part of selector.split(" >>> ")) {
    found = roots.flatMap((root) => Array.from(root.querySelectorAll(part)));
    roots = found.flatMap((element) => element.shadowRoot ?? []);
  }
  return found.find((element) => element.checkVisibility({ visibilityProperty: true })) ?? found[0] ?? null;
}
