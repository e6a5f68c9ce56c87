/**
 * Reads the forms of the running page, in brief, or of a fetched one, none of which runs or loads. Given a filling,
 * it lists what the browser would send of that one form, before and after the changes.
 * @param {string} [html] the fetched page
 * @param {string} [page] its URL
 * @param {{form: number, submitter: number, changes: {control: number, values: string[], checked: boolean}[]}} [filling]
 * @param {string[]} [sent] asks for each form's entries as they first were, or are now if its key is among these
 */
function readForms(html, page, filling, sent) {
  const isRunning = typeof html !== "string";
  page ??= location.href;
  const doc = isRunning ? document : new DOMParser().parseFromString(html, "text/html");
  // A page's elements can hide the properties of their document and their form by taking their names.
  /** @type {(selector: string) => Element[]} */
  const all = (selector) => Array.from(Document.prototype.querySelectorAll.call(doc, selector));
  /** @type {(element: Element, name: string) => string | null} */
  const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
  /** @type {(text: string | null | undefined) => string} */
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 20000);

  // Only a parser without scripts sees fields in these.
  for (const element of isRunning ? [] : all("noscript")) element.remove();
  const base = URL.parse(all("base[href]")[0]?.getAttribute("href") ?? "", page)?.href ?? page;
  /** @type {(action: string | null) => string} */
  const resolve = (action) => (action ? (URL.parse(action, base)?.href ?? "") : page);
  /** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLButtonElement} Control */
  const fields = /** @type {Control[]} */ (all("input, select, textarea, button"));
  /** @type {(control: Control) => boolean} */
  const submits = (control) => ["submit", "image"].includes(control.type);
  /** @type {(form: Element) => Control[]} */
  const controlsOf = (form) => fields.filter((c) => c.form === form && (submits(c) || (c.name && !["button", "reset"].includes(c.type))));

  /** @param {Control} control */
  const isScripted = (control) => {
    if ("stepped" in control) return false; // act.js marks it
    if (control instanceof HTMLSelectElement) return Array.from(control.selectedOptions).some((o) => o.index > 0 && !o.defaultSelected);
    if (control.matches("input:checked")) return !control.hasAttribute("checked");
    return !/checkbox|radio|color|range|file|password|submit/.test(control.type) && control.value !== "" && Reflect.get(control, "defaultValue") === "";
  };

  /** @param {Control} control */
  const describe = (control) => {
    const label = Array.from(control.labels?.[0]?.childNodes ?? [], (node) => (node.contains(control) ? "" : node.textContent)).join("");
    const isSelect = control instanceof HTMLSelectElement;
    return {
      name: control.name,
      type: submits(control) ? "submit" : isSelect ? "select" : control.type,
      label: tidy(control.ariaLabel || label || (submits(control) ? control.textContent || control.value : control.getAttribute("placeholder"))),
      value: isSelect || (isRunning && !/hidden|checkbox|radio|submit/.test(control.type)) ? "" : control.value,
      scripted: isScripted(control),
      options: isSelect ? Array.from(control.options).slice(0, isRunning ? 50 : Infinity).map((o) => ({ value: o.value, label: tidy(o.text), selected: o.selected, disabled: o.matches(":disabled") })) : [],
      checked: control.matches("input:checked"),
      multiple: control.hasAttribute("multiple"),
      required: control.hasAttribute("required"),
      locked: control.matches(":disabled, input[readonly], textarea[readonly]"),
      action: control.hasAttribute("formaction") ? resolve(control.getAttribute("formaction")) : "",
    };
  };
  /** @type {(form: Element, button?: Control) => {method: string, action: string, enctype: string, charset: string}} */
  const target = (form, button) => {
    /** @type {(name: string) => string} */
    const setting = (name) => button?.getAttribute(`form${name}`) ?? attribute(form, name) ?? "";
    const enctype = ["multipart/form-data", "text/plain"].find((type) => type === setting("enctype").toLowerCase()) ?? "application/x-www-form-urlencoded";
    const method = setting("method").toUpperCase() === "POST" ? "POST" : "GET";
    return { method, action: resolve(setting("action")), enctype, charset: attribute(form, "accept-charset") ?? "" };
  };

  const forms = /** @type {HTMLFormElement[]} */ (all("form:not([method=dialog i])").slice(0, 200));
  /** @type {(form: HTMLFormElement, button?: Control) => {name: string, value?: string, isFile?: boolean}[]} */
  const entriesOf = (form, button) => Array.from(new FormData(form, button), ([name, value]) => (typeof value === "string" ? { name, value } : { name, isFile: true }));
  /** @param {HTMLFormElement} form */
  const originalOf = (form) => {
    const slot = Symbol.for("original"); // in this world only
    const kept = Reflect.get(form, slot);
    // A dialog's form is filled in as it opens.
    const isShown = controlsOf(form).some((control) => control.checkVisibility());
    const original = kept?.isShown && isShown && !sent?.includes(kept.key) ? kept : { key: String(Math.random()), before: entriesOf(form), isShown };
    Reflect.set(form, slot, original);
    return original;
  };
  const form = filling && forms[filling.form];
  if (!form) {
    const served = Reflect.get(performance.getEntriesByType("navigation")[0] ?? {}, "decodedBodySize");
    const described = forms.map((each) => ({ ...target(each), ...(sent && originalOf(each)), page, controls: controlsOf(each).slice(0, isRunning ? 100 : Infinity).map(describe) }));
    return { url: page, title: Reflect.get(Document.prototype, "title", doc), heading: tidy(all("h1")[0]?.textContent).slice(0, 100), served, forms: described };
  }

  const controls = controlsOf(form);
  const button = controls[filling.submitter - 1];
  const before = entriesOf(form, button);
  const altered = filling.changes.filter(({ control: number, values, checked }) => {
    const control = controls[number - 1];
    if (control instanceof HTMLSelectElement) {
      const options = Array.from(control.options);
      control.selectedIndex = -1;
      for (const option of values.map((value) => options.find((o) => o.value === value))) if (option) option.selected = true;
    } else if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
      control.checked = checked;
    } else if (control) {
      // A field drops what does not fit its type, such as a date in another format.
      const value = values[0] ?? "";
      control.value = value;
      return control.value.replace(/\r\n?/g, "\n").trim() !== value.replace(/\r\n?/g, "\n").trim();
    }
    return false;
  });
  return { ...target(form, button), before, after: entriesOf(form, button), unfit: altered[0]?.control ?? 0 };
}
