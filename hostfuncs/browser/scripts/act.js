/**
 * Readies an element for one of the caller's steps. The host then sends the real click or keys.
 * @param {Element | ""} element empty for a key that goes to whatever has the focus
 * @param {string} action
 * @param {string} value
 * @returns {{problem?: string, aim?: {x: number, y: number}}}
 */
function prepareAction(element, action, value) {
  const focused = () => {
    let active = document.activeElement;
    while (active?.shadowRoot?.activeElement) active = active.shadowRoot.activeElement;
    return active;
  };
  /** @type {(field: unknown) => boolean} */
  const isPassword = (field) =>
    field instanceof HTMLInputElement &&
    (field.type === "password" || field.autocomplete.includes("password") || getComputedStyle(field).getPropertyValue("-webkit-text-security") === "disc");

  if (element) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  if (action !== "click" && element instanceof HTMLElement) element.focus();
  // A label or a focus handler may have passed the focus on, so it is the focused field that counts.
  const field = focused();

  if (action === "press") return value === "Space" && isPassword(field) ? { problem: "password-field" } : {};
  if (action === "type") {
    if (isPassword(element) || isPassword(field)) return { problem: "password-field" };
    const target = element instanceof HTMLLabelElement ? element.control : element;
    if (!target || !(target.contains(field) || target.shadowRoot?.contains(field))) return { problem: "not-editable" };
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
    else if (field instanceof HTMLElement && field.isContentEditable) getSelection()?.selectAllChildren(field);
    else return { problem: "not-editable" };
    return {};
  }
  if (action === "choose") {
    const options = element instanceof HTMLSelectElement ? Array.from(element.options) : [];
    const option = options.find((o) => o.value === value) ?? options.find((o) => o.text.trim().toLowerCase() === value.trim().toLowerCase());
    if (!element || !option) return { problem: "no-option" };
    option.selected = true;
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    return {};
  }
  if (action !== "click" || !element) return { problem: "unknown-action" };

  const box = element.getBoundingClientRect();
  const aim = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  if (element.isConnected && element.contains(root.elementFromPoint(aim.x, aim.y))) return { aim };
  element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true }));
  return {};
}
