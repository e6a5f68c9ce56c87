/**
 * Readies an element for one of the caller's steps, and says what is left for the host's mouse or keyboard.
 * @param {Element | ""} element empty for a step that needs none
 * @param {string} action
 * @param {string} value
 * @returns {{problem?: string, do?: "mouse" | "type" | "press" | "attach", x?: number, y?: number}}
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
    (field.type === "password" ||
      field.autocomplete.includes("password") ||
      getComputedStyle(field).getPropertyValue("-webkit-text-security") === "disc");
  /** @type {(field: Element) => {}} */
  const announce = (field) => {
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    return {};
  };

  if (action === "back") {
    if (history.length < 2) return { problem: "no-history" };
    history.back();
    return {};
  }
  if (element && !element.isConnected) return { problem: "stale-element" };
  if (element) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  if (action === "scroll") {
    // Many apps scroll a panel and never the page, so the nearest box that can scroll is meant.
    let box = element || document.elementFromPoint(innerWidth / 2, innerHeight / 2);
    while (box && !(box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY)))
      box = box.parentElement;
    const pages = { up: -0.9, down: 0.9, top: -1e6, bottom: 1e6, "": element ? 0 : 0.9 }[value];
    if (typeof pages !== "number") return { problem: "bad-scroll" };
    (box && box !== document.documentElement && box !== document.body ? box : window).scrollBy({
      top: pages * Math.min(box?.clientHeight ?? Infinity, innerHeight),
      behavior: "instant",
    });
    return {};
  }

  const control = (element instanceof HTMLLabelElement && element.control) || element;
  if (control && action !== "hover" && control.matches(":disabled")) return { problem: "disabled" };
  if (["type", "press", "choose"].includes(action) && element instanceof HTMLElement) element.focus();
  // A label or a focus handler may have passed the focus on, so it is the focused field that counts.
  const field = focused();

  if (action === "press")
    return value === "Space" && (isPassword(field) || field instanceof HTMLIFrameElement)
      ? { problem: "password-field" }
      : { do: "press" };
  if (!element || !control) return { problem: "unknown-action" };
  if (action === "type") {
    if (isPassword(element) || isPassword(field)) return { problem: "password-field" };
    if (
      !(control.contains(field) || control.shadowRoot?.contains(field)) ||
      field?.matches("input[readonly], textarea[readonly]")
    )
      return { problem: "not-editable" };
    if (field instanceof HTMLInputElement && /date|time|month|week|color|range/.test(field.type)) {
      const before = field.value; // these take no typed text
      field.value = value;
      if (field.value || !value) return announce(field);
      field.value = before;
      return { problem: "bad-value" };
    }
    if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
    else if (field instanceof HTMLElement && field.isContentEditable) getSelection()?.selectAllChildren(field);
    else return { problem: "not-editable" };
    return { do: "type" };
  }
  if (action === "choose") {
    const options =
      control instanceof HTMLSelectElement ? Array.from(control.options).filter((option) => !option.disabled) : [];
    const option =
      options.find((o) => o.value === value) ??
      options.find((o) => o.text.trim().toLowerCase() === value.trim().toLowerCase());
    if (!option) return { problem: "no-option" };
    option.selected = true;
    return announce(control);
  }
  if (action === "upload" && element instanceof HTMLInputElement && element.type === "file") return { do: "attach" };
  if (action === "check" || action === "uncheck") {
    const isBox = control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type);
    if (!isBox && control.ariaChecked === null) return { problem: "not-checkable" };
    if ((isBox ? control.checked : control.ariaChecked === "true") === (action === "check")) return {};
  }

  const event = {
    click: "click",
    check: "click",
    uncheck: "click",
    upload: "click",
    dblclick: "dblclick",
    rightclick: "contextmenu",
    hover: "mouseover",
  }[action];
  if (!event) return { problem: "unknown-action" };
  // The real mouse is used only where it would land on this very element, in each frame on the way up.
  const box = element.getBoundingClientRect();
  let [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
  for (let at = element; ;) {
    const root = /** @type {Document | ShadowRoot} */ (at.getRootNode());
    const view = at.ownerDocument.defaultView;
    if (!view || !at.contains(root.elementFromPoint(x, y))) break;
    if (view === view.top) return { do: "mouse", x, y };
    if (!view.frameElement) break;
    at = view.frameElement;
    const frame = at.getBoundingClientRect();
    const style = getComputedStyle(at);
    x += frame.x + at.clientLeft + parseFloat(style.paddingLeft);
    y += frame.y + at.clientTop + parseFloat(style.paddingTop);
  }
  element.dispatchEvent(new MouseEvent(event, { bubbles: true, cancelable: true, composed: true }));
  return {};
}
