/**
 * Reads the page's forms: in brief, or whole and with their values, for fill.js to work them next.
 * @param {{whole?: boolean, sent?: string[]}} [wanted] sent asks for each form's entries as they first were, or as they
 *   are now if its key is among these
 */
function describeForms({ whole = false, sent } = {}) {
  // A page's elements can hide the properties of their document and their form by taking their names.
  /** @type {(selector: string) => Element[]} */
  const all = (selector) => Array.from(Document.prototype.querySelectorAll.call(document, selector));
  /** @type {(element: Element, name: string) => string | null} */
  const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
  /** @type {(text: string | null | undefined) => string} */
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 20000);

  const page = location.href;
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
  const describe = (control) => {
    const label = Array.from(control.labels?.[0]?.childNodes ?? [], (node) => (node.contains(control) ? "" : node.textContent)).join("");
    const isSelect = control instanceof HTMLSelectElement;
    return {
      name: control.name,
      type: submits(control) ? "submit" : isSelect ? "select" : control.type,
      label: tidy(control.ariaLabel || label || (submits(control) ? control.textContent || control.value : control.getAttribute("placeholder"))),
      value: isSelect || (!whole && !sent && !/hidden|checkbox|radio|submit/.test(control.type)) ? "" : control.value,
      options: isSelect ? Array.from(control.options).slice(0, whole ? Infinity : 50).map((o) => ({ value: o.value, label: tidy(o.text), selected: o.selected, disabled: o.matches(":disabled") })) : [],
      checked: control.matches("input:checked"),
      multiple: control.hasAttribute("multiple"),
      required: control.hasAttribute("required"),
      locked: control.matches(":disabled, input[readonly], textarea[readonly]"),
      action: control.hasAttribute("formaction") ? resolve(control.getAttribute("formaction")) : "",
    };
  };
  /** @type {(form: Element) => {method: string, action: string, enctype: string}} */
  const target = (form) => ({
    method: attribute(form, "method")?.toUpperCase() === "POST" ? "POST" : "GET",
    action: resolve(attribute(form, "action")),
    enctype: ["multipart/form-data", "text/plain"].find((type) => type === attribute(form, "enctype")?.toLowerCase()) ?? "application/x-www-form-urlencoded",
  });

  // What is set on an object here is seen only in this world.
  const slot = Symbol.for("original");
  const isFirstStep = sent && !Reflect.has(globalThis, slot) && Reflect.set(globalThis, slot, true);
  /** @param {HTMLFormElement} form */
  const originalOf = (form) => {
    const known = Reflect.get(form, slot);
    const kept = sent?.includes(known?.key) ? undefined : known;
    // A dialog's form is filled in as it opens.
    const isShown = controlsOf(form).some((control) => control.checkVisibility());
    if (kept?.isShown && isShown) return kept;
    const before = Array.from(new FormData(form), ([name, value]) => ({ name, value: typeof value === "string" ? value : "" }));
    const loaded = isFirstStep && self === top ? { asLoaded: before, page } : kept;
    const showing = controlsOf(form).filter((c) => c.checkVisibility() && !c.matches(":disabled") && !/checkbox|radio|submit|image|file|multiple/.test(c.type));
    for (const control of controlsOf(form)) Reflect.set(control, slot, null);
    Reflect.set(form, slot, { page, ...loaded, key: String(Math.random()), before, isShown, showed: showing.map((c) => c.name) });
    return Reflect.get(form, slot);
  };
  /** @param {Control} control */
  const entriesOf = (control) => {
    if (submits(control) || control.matches(":disabled, :is([type=checkbox], [type=radio]):not(:checked)")) return [];
    const values = control instanceof HTMLSelectElement ? Array.from(control.selectedOptions, (o) => o.value) : [control.value];
    return values.map((value) => ({ name: control.name, value }));
  };
  /**
   * Lists the groups of controls that have been put into a form since, each as a step first found it showing.
   * @param {Control[]} controls
   */
  const partsOf = (controls) => {
    const fresh = controls.filter((control) => !Reflect.has(control, slot));
    const entries = fresh.flatMap(entriesOf);
    if (fresh.some((control) => control.checkVisibility())) for (const control of fresh) Reflect.set(control, slot, entries);
    const parts = new Set(controls.map((control) => Reflect.get(control, slot)).filter(Boolean));
    return Array.from(parts, (before) => ({ before, controls: controls.filter((c) => Reflect.get(c, slot) === before).map(describe) }));
  };

  const forms = /** @type {HTMLFormElement[]} */ (all("form:not([method=dialog i])").slice(0, 200)).map((form) => ({ form, controls: controlsOf(form) }));
  if (whole) Reflect.set(globalThis, "readForms", forms);
  return {
    url: page,
    title: Reflect.get(Document.prototype, "title", document),
    heading: tidy(all("h1")[0]?.textContent).slice(0, 100),
    served: Reflect.get(performance.getEntriesByType("navigation")[0] ?? {}, "decodedBodySize"),
    charsets: forms.map(({ form }) => attribute(form, "accept-charset") ?? ""),
    forms: forms.map(({ form, controls }) => ({
      ...target(form),
      page,
      ...(sent && { ...originalOf(form), parts: partsOf(controls) }),
      controls: controls.slice(0, whole || sent ? Infinity : 100).map(describe),
    })),
  };
}
