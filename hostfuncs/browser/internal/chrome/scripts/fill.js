/**
 * Works a form that form.js has read, as a person would.
 * - "ready" says whether the page has loaded and, if `which` is true, whether its short timers have run.
 * - "fill" makes the changes, and gives the entries as they were.
 * - "control" gives one control, counting from 1.
 * - "press" submits by that button, or gives what the browser objects to.
 * @param {"ready" | "fill" | "control" | "press"} action
 * @param {number | boolean} which the form's index
 * @param {any} given the changes, or a control's number
 */
function workForm(action, which, given) {
  if (action === "ready") {
    return document.readyState === "complete" && (!which || dispatchEvent(new Event("airlock-timers", { cancelable: true })));
  }
  /** @type {{form: HTMLFormElement, controls: (HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement)[]}} */
  const { form, controls } = Reflect.get(globalThis, "readForms")[Number(which)];
  if (action === "control") return controls[given - 1];
  // A field may have the name of one of its form's methods.
  const { requestSubmit, hasAttribute, addEventListener: listen } = HTMLFormElement.prototype;
  if (action === "press") {
    const button = controls[given - 1];
    const isChecked = !hasAttribute.call(form, "novalidate") && !button?.hasAttribute("formnovalidate");
    // A hidden one is most likely an editor's, which fills it in when the button is pressed.
    const invalid = controls.find((c) => isChecked && c.willValidate && !c.validity.valid && c.checkVisibility());
    if (invalid) return `${invalid.name}: ${invalid.validationMessage}`;
    setTimeout(() => (button ? button.click() : requestSubmit.call(form))); // a handler may wait for its request
    return "";
  }

  /** @type {{control: number, values: string[], checked: boolean}[]} */
  const changes = given;
  const before = Array.from(new FormData(form), ([name, value]) => ({ name, value: typeof value === "string" ? value : "" }));
  forgetDraftsLater(changes.flatMap((change) => change.values));
  const unfit = changes.filter(({ control: number, values, checked }) => {
    const control = controls[number - 1];
    const value = values[0] ?? "";
    if (!control) return true;
    if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
      if (control.checked !== checked) control.click();
      return control.checked !== checked;
    }
    control.focus();
    if (control instanceof HTMLSelectElement) {
      const options = Array.from(control.options);
      control.selectedIndex = -1;
      for (const option of values.map((each) => options.find((o) => o.value === each))) if (option) option.selected = true;
    } else {
      // A field drops what does not fit its type, such as a date in another format.
      control.value = value;
      if (control.value.replace(/\r\n?/g, "\n").trim() !== value.replace(/\r\n?/g, "\n").trim()) return true;
    }
    // An editor that stands in for a text area writes its own, older text back as the form is sent.
    if (control instanceof HTMLTextAreaElement && !control.checkVisibility() && before.filter((e) => e.name === control.name).length === 1)
      listen.call(form, "formdata", (event) => /** @type {FormDataEvent} */ (event).formData.set(control.name, value));
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
    control.blur();
    return false;
  });
  return { before, unfit: unfit[0]?.control ?? 0 };

  /**
   * Some apps store what is typed, and put it back at the next load, where it would pass for the record's own.
   * @param {string[]} typed
   */
  function forgetDraftsLater(typed) {
    const texts = typed.filter(Boolean).flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]);
    for (const storage of texts.length ? [localStorage, sessionStorage] : []) {
      const kept = new Map(Object.entries(storage));
      addEventListener("pagehide", () => {
        for (const [key, value] of Object.entries(storage)) {
          if (!texts.some((text) => (text.length > 3 ? value.includes(text) : value === text || value.includes(`"${text}"`)))) continue;
          if (kept.has(key)) storage.setItem(key, kept.get(key));
          else storage.removeItem(key);
        }
      });
    }
  }
}
