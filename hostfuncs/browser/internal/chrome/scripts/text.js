/**
 * Reads, selects or pastes in the field that act.js has admitted. The clipboard is one of our own, never the user's.
 * @param {"read" | "select" | "replace" | "insert"} task
 * @param {string} value
 * @param {string} old the part to select or replace, or empty for all
 * @param {boolean} keyed it is a code editor, which draws only some of its text, and has selected all
 * @returns {Promise<{problem?: string, text?: string, do?: string, value?: string}>} text is what it held
 */
async function workOnText(task, value, old, keyed) {
  const field = Reflect.get(globalThis, "field");
  if (!field?.isConnected || field.type === "password") return { problem: "stale-element" };
  const [isPlain, clipboardData] = [field.matches("input, textarea"), new DataTransfer()];
  /** @type {(type: string) => boolean} */
  const isTaken = (type) =>
    !field.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  const letEditorFollow = () => new Promise((resume) => setTimeout(resume, 30));
  if (keyed) await letEditorFollow().then(() => isTaken("copy"));
  const shown = isPlain ? field.value : keyed ? "" : field.innerText;
  const text = (clipboardData.getData("text/plain") || shown || "").replaceAll("\r\n", "\n");
  if (task === "read") return { text };

  const whole = text.replaceAll("\u00a0", " ");
  const start = whole.indexOf(old);
  if (start < 0 || (old && start !== whole.lastIndexOf(old)))
    return { problem: start < 0 ? "no-text" : "repeated-text" };
  if (keyed || (isPlain && field.selectionStart === null)) {
    if (old) value = text.slice(0, start) + value + text.slice(start + old.length);
    if (!keyed) field.select();
  } else if (isPlain && task !== "insert") {
    field.setSelectionRange(start, old ? start + old.length : text.length);
  } else if (task !== "insert") {
    getSelection()?.selectAllChildren(field);
    if (old) getSelection()?.collapseToStart();
    if (old && !(Reflect.get(window, "find")(old, true) && field.contains(getSelection()?.focusNode)))
      return { problem: "no-text" };
    await letEditorFollow();
  }
  if (task === "select") return (field.dispatchEvent(new MouseEvent("mouseup", { bubbles: true })), {});
  if (!value) return { text, do: text && "Backspace" };
  // An editor indents and completes what is typed, and takes what is pasted as it is.
  clipboardData.clearData();
  clipboardData.setData("text/plain", value);
  // Some take a paste without cancelling it, and show that by making a place for it.
  const markup = field.innerHTML;
  if ((keyed || !isPlain || task === "insert") && (isTaken("paste") || field.innerHTML !== markup)) return { text };
  return keyed ? { problem: "not-editable" } : { text, do: "type", value };
}
