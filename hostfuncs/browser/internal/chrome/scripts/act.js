/**
 * Readies an element for one of the caller's steps, and says what is left for the host's mouse or keyboard.
 * @param {Element | ""} element empty for a step that needs none
 * @param {string} action a step's, or "drop" for the end of a drag
 * @param {string} value
 * @param {[number, number] | null} point from the element's corner, in place of its middle
 * @returns {{problem?: string, do?: string, x?: number, y?: number}}
 */
function prepareAction(element, action, value, point) {
  const state = /** @type {{field?: Element, guard?: (event: Event) => void}} */ (globalThis);
  /** @type {(at: Element) => Element} */
  const focusIn = (at) => {
    const inner = (at.shadowRoot ?? Reflect.get(at, "contentDocument"))?.activeElement;
    return inner ? focusIn(inner) : at;
  };
  /** A frame that cannot be seen into may hold a password field. @type {(at: Element) => boolean} */
  const isSecret = (at) =>
    at.matches("input[type=password], input[autocomplete*=password i], iframe, frame, embed, object") ||
    /disc|circle|square/.test(getComputedStyle(at).getPropertyValue("-webkit-text-security"));
  /** @type {(at: Element) => boolean} */
  const takesText = (at) => at.matches("input:not([readonly]), :read-write") || !!Reflect.get(at, "editContext");
  /** @type {(at: Element, types?: string[]) => {}} */
  const announce = (at, types = ["input", "change"]) => {
    for (const type of types) at.dispatchEvent(new Event(type, { bubbles: true }));
    return {};
  };

  if (element && !element.isConnected) return { problem: "stale-element" };
  const place = action === "drop" ? "nearest" : "center";
  if (element) element.scrollIntoView({ block: place, inline: place, behavior: "instant" });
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
  const focuses = /type|press|select/.test(action) || (action === "choose" && element instanceof HTMLSelectElement);
  if (focuses && (element instanceof HTMLElement || element instanceof SVGElement)) element.focus();
  // A label or a focus handler may have passed the focus on, so it is the focused field that counts.
  const field = focusIn(document.activeElement ?? document.documentElement);
  state.field = action === "select" && element ? element : isSecret(field) ? undefined : field; // for text.js
  // A key's own handler may move the focus, and a closed shadow root hides which of its fields has it.
  state.guard ??= (event) => {
    const target = /** @type {Element} */ (event.composedPath()[0]);
    if (isSecret(target) || !takesText(target)) event.preventDefault();
  };
  field.ownerDocument.defaultView?.addEventListener("beforeinput", state.guard, true);

  if (action === "press") {
    const writes = !/^(Shift\+)?(Enter|Tab|Escape|Backspace|Delete|Home|End|Page\w+|Arrow\w+)$/.test(value);
    return writes && isSecret(field) ? { problem: "password-field" } : { do: "press" };
  }
  if (action === "type") {
    if (isSecret(field) || (element && isSecret(element))) return { problem: "password-field" };
    const isEditor = field.matches(":read-write:not(input, textarea), :is(.monaco-editor, .CodeMirror, .ace_editor) *");
    if (!control) return { do: isEditor ? "insert" : "keys" };
    if (!(control.contains(field) || control.shadowRoot?.contains(field)) || !takesText(field))
      return { problem: "not-editable" };
    if (!(field instanceof HTMLInputElement && /date|time|month|week|color|range/.test(field.type)))
      return { do: "replace" };
    const before = field.value; // these take no typed text
    field.value = value;
    if (field.type === "range" ? field.valueAsNumber !== Number(value) : value && !field.value) {
      field.value = before;
      return { problem: "bad-value" };
    }
    if (field.type !== "range" || field.step === "any") return announce(field);
    // Many sliders tell their app only when a key or the mouse lets go, so a key takes the last notch.
    field.stepDown();
    const key = field.valueAsNumber < Number(value) ? "ArrowUp" : (field.stepUp(), "ArrowDown");
    return { ...announce(field, ["input"]), do: key };
  }
  if (!element || !control) return { problem: "no-element" };
  if (action === "select") return isSecret(element) ? { problem: "password-field" } : { do: "select" };
  if (action === "choose" && control instanceof HTMLSelectElement) {
    const options = Array.from(control.options).filter((option) => !option.disabled);
    const option =
      options.find((o) => o.value === value) ??
      options.find((o) => o.text.trim().toLowerCase() === value.trim().toLowerCase());
    if (!option) return { problem: "no-option" };
    option.selected = true;
    return announce(control);
  }
  if (action === "upload" && element.matches("input[type=file]")) return { do: "attach" };
  if (action === "check" || action === "uncheck") {
    const isBox = control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type);
    if (!isBox && control.ariaChecked === null) return { problem: "not-checkable" };
    if ((isBox ? control.checked : control.ariaChecked === "true") === (action === "check")) return {};
  }

  // The real mouse is used only where it would land on this very element, in each frame on the way up.
  const box = (!point && element.getClientRects()[0]) || element.getBoundingClientRect();
  let [x, y] = [box.x + (point?.[0] ?? box.width / 2), box.y + (point?.[1] ?? box.height / 2)];
  for (let at = element; ;) {
    const hit = /** @type {Document | ShadowRoot} */ (at.getRootNode()).elementFromPoint(x, y);
    const view = at.ownerDocument.defaultView;
    if (action === "drop" && at === element && hit && isSecret(focusIn(hit))) return { problem: "password-field" };
    // A drag may end beside its target, or on what it carries.
    if (!view || !hit || (action !== "drop" && !at.contains(hit))) break;
    if (view === view.top) return { do: "mouse", x, y };
    if (!view.frameElement) break;
    at = view.frameElement;
    const frame = at.getBoundingClientRect();
    const style = getComputedStyle(at);
    x += frame.x + at.clientLeft + parseFloat(style.paddingLeft);
    y += frame.y + at.clientTop + parseFloat(style.paddingTop);
  }
  if (point || action === "drag" || action === "drop") return { problem: "out-of-reach" };
  const event = { dblclick: "dblclick", rightclick: "contextmenu", hover: "mouseover" }[action] ?? "click";
  element.dispatchEvent(new MouseEvent(event, { bubbles: true, cancelable: true, composed: true }));
  return {};
}
