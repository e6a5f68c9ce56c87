/**
 * Describes the control that a step is about to use, for the write gate and the user's question.
 * @param {Element | ""} element empty for the one that has the focus
 * @param {string} action
 * @param {string} rowText the step's row, if it names one
 */
function describeControl(element, action, rowText) {
  const target = element || document.activeElement || document.documentElement;
  const used = target.closest("a[href], button, input, select, textarea, [role=button], [role=menuitem]") ?? target;
  const submits = "button:not([type=button], [type=reset]), [type=submit], [type=image]";
  // A key in a form's field presses its first button.
  const form = action === "press" && used instanceof HTMLInputElement ? used.form : null;
  const control = (form && Element.prototype.querySelector.call(form, submits)) ?? used;
  /** @type {(text: string | null | undefined, most?: number) => string} */
  const tidy = (text, most = 100) => (text ?? "").replace(/[\s\p{Co}]+/gu, " ").trim().slice(0, most);
  /** @type {(node: Element | null | undefined, most?: number) => string} */
  const textOf = (node, most) => tidy(node instanceof HTMLElement ? node.innerText : node?.textContent, most);
  /** @type {(node: Element) => string} */
  const labelOf = (node) => {
    const own = node.matches("input[type=submit], input[type=button]") ? node.getAttribute("value") : "";
    const isField = node.matches("input, select, textarea, body, [contenteditable]");
    const inner = node.querySelector("[alt], [title], [aria-label]") ?? node;
    const text = isField ? own || textOf(Reflect.get(node, "labels")?.[0]) : textOf(node);
    const stated = [node, inner].flatMap((n) => ["aria-label", "title", "alt"].map((name) => n.getAttribute(name)));
    return tidy(text || stated.find(Boolean));
  };
  /** @type {(row: Element | null) => string} */
  const nameOf = (row) => {
    const isForm = row?.querySelector("label") && row.querySelector("textarea, select, input[type=text]:not([hidden])");
    if (isForm && !row?.querySelector("a[href]:not([href^='#'])")) return "";
    const parts = Array.from(row?.querySelectorAll("a, h1, h2, h3, h4, b, strong, td, th, [role=gridcell]") ?? []);
    const part = parts.find((p) => !p.contains(control) && !p.querySelector("a, input") && /\p{L}/u.test(textOf(p)));
    return textOf(part ?? row);
  };
  /** Whether the control's row, or else the largest part of the page that has no twin of it, shows rowText. */
  const isInNamedRow = () => {
    const twins = Array.from(document.querySelectorAll(CSS.escape(control.localName)))
      .filter((other) => other !== control && labelOf(other) === labelOf(control));
    const ownRow = control.closest("tr, [role=row], article");
    let place = ownRow ?? control;
    while (!ownRow && place.parentElement && !twins.some((twin) => place.parentElement?.contains(twin))) {
      place = place.parentElement;
    }
    /** @type {(text: string | null) => string} */
    const fold = (text) => (text ?? "").replace(/[\s\p{Co}]+/gu, "").toLowerCase();
    const walker = document.createTreeWalker(place, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) if (fold(walker.currentNode.textContent) === fold(rowText)) return true;
    return false;
  };

  const rows = "tr, li, article, [role=row], [role=listitem]";
  const row = control.closest("nav, menu, [role=menu], [role=toolbar]") ? null : control.closest(rows);
  const ticked = Array.from(document.querySelectorAll(":is(tbody > tr, [role=row]):has([type=checkbox]:checked)"))
    .filter((node) => node.checkVisibility({ visibilityProperty: true }));
  const dialog = control.closest("dialog, [role=dialog], [role=alertdialog], .modal");
  const asks = dialog && !dialog.querySelector("input, select, textarea, li, tr") && textOf(dialog, 301).length <= 300;
  const links = control.closest("a[href], form") ? Array.from(document.querySelectorAll("a[href]")).slice(0, 300) : [];
  return {
    page: tidy(Reflect.get(Document.prototype, "title", document)),
    heading: textOf(document.querySelector("h1")),
    label: labelOf(control),
    classes: [control, ...control.querySelectorAll("i, svg, span, img")]
      .slice(0, 4)
      .flatMap((n) => [n.id, ...n.classList, /([^/]*)\.\w+$/.exec(n.getAttribute("src") ?? "")?.[1] ?? ""]),
    submits: control.matches(submits) && Boolean(Reflect.get(control, "form")),
    editsRecord: used.matches(row ? "input:not([type=submit], [type=button]), select, [role=switch]" : "[role=switch]"),
    inDialog: Boolean(dialog),
    records: (row ? [row] : ticked.slice(0, 200)).map(nameOf).filter((name) => /[^:：]$/.test(name)),
    place: rowText && isInNamedRow() ? rowText : nameOf(row),
    box: asks ? textOf(dialog, 300) : "",
    link: control.matches("a[href]:not([href=''], [href^='#'])") ? String(Reflect.get(control, "href")) : "",
    links: links.map((link) => ({
      url: String(Reflect.get(link, "href")),
      label: (row ?? control).contains(link) ? "" : tidy(link.textContent),
    })),
  };
}
