/**
 * Describes the page's forms and links. It gives no value that a person typed.
 * @param {boolean} withLinks
 */
function surveyPage(withLinks) {
  /** @type {(text: string | null | undefined) => string} */
  const tidy = (text) => (text && text.length <= 20000 ? text.replace(/\s+/g, " ").trim() : "");
  // A field named "action" or "elements" hides the form's own property of that name.
  /** @type {(form: HTMLFormElement, name: string) => any} */
  const own = (form, name) => Reflect.get(HTMLFormElement.prototype, name, form);

  /** @param {Element} control */
  const isScripted = (control) => {
    if ("stepped" in control) return false; // act.js marks it
    if (control instanceof HTMLSelectElement)
      return Array.from(control.selectedOptions).some((option) => option.index > 0 && !option.defaultSelected);
    if (control.matches("input:checked")) return !control.hasAttribute("checked");
    const isText =
      control instanceof HTMLTextAreaElement ||
      (control instanceof HTMLInputElement && !/checkbox|radio|color|range|file|password/.test(control.type));
    return isText && control.value !== "" && control.defaultValue === "";
  };

  /** @param {Element} control */
  const describe = (control) => {
    if (!(
      control instanceof HTMLInputElement ||
      control instanceof HTMLButtonElement ||
      control instanceof HTMLSelectElement ||
      control instanceof HTMLTextAreaElement
    ))
      return null;
    const label = Array.from(control.labels?.[0]?.childNodes ?? [], (node) =>
      node.contains(control) ? "" : node.textContent,
    ).join("");
    const field = {
      name: control.name,
      type: control.type,
      required: control.hasAttribute("required"),
      label: tidy(control.ariaLabel || label),
      scripted: isScripted(control),
    };
    if (control instanceof HTMLSelectElement) {
      const options = Array.from(control.options).slice(0, 50);
      return {
        ...field,
        type: "select",
        options: options.map((option) => option.value),
        optionLabels: options.map((option) => tidy(option.text)),
      };
    }
    if (["button", "reset"].includes(control.type)) return null;
    return { ...field, value: ["hidden", "checkbox", "radio", "submit"].includes(control.type) ? control.value : "" };
  };

  const forms = Array.from(document.querySelectorAll("form"))
    .filter((form) => own(form, "method") !== "dialog")
    .slice(0, 200)
    .map((form) => {
      const controls = Array.from(/** @type {HTMLFormControlsCollection} */ (own(form, "elements")));
      const submit = /** @type {HTMLInputElement | undefined} */ (
        controls.find((control) => Reflect.get(control, "type") === "submit")
      );
      return {
        method: own(form, "method").toUpperCase(),
        action: own(form, "action"),
        page: location.href,
        enctype: own(form, "enctype"),
        label: tidy(own(form, "ariaLabel") || submit?.textContent || submit?.value),
        fields: controls
          .map(describe)
          .filter((field) => field?.name)
          .slice(0, 100),
      };
    });
  // Where script drew most of the page, a link leads to the same empty shell.
  const served = /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType("navigation")[0])
    ?.decodedBodySize;
  const isShell = () => served && (document.documentElement?.outerHTML.length ?? 0) > 4 * served;
  const links = Array.from(withLinks && !isShell() ? document.querySelectorAll("a") : [])
    .filter((link) => typeof link.href === "string" && /^https?:/.test(link.href))
    .slice(0, 2000)
    .map((link) => ({ url: link.href, text: tidy(link.textContent) }));
  return { url: location.href, title: document.title, forms, links };
}
