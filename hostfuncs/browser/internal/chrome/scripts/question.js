/**
 * Draws a question in dialog.html, and returns false if that has not loaded yet. Every text becomes a text node.
 * @typedef {{en: string, zh?: string}} Words
 * @typedef {{label: Words, value: Words}} Fact
 * @typedef {{field: Words, old?: Words, new: Words, changed?: boolean}} Row
 * @typedef {{number: number, name: Words, facts?: Fact[], notes?: Words[], rows?: Row[]}} Group
 * @param {object} sheet
 * @param {Words} sheet.title
 * @param {Words} sheet.site
 * @param {Words[]} [sheet.warnings]
 * @param {Words[]} [sheet.lines]
 * @param {Fact[]} [sheet.facts]
 * @param {Group[]} [sheet.records]
 * @param {Words[]} [sheet.further]
 * @param {Group[]} [sheet.values]
 * @param {Group[]} [sheet.details]
 * @param {string} [sheet.text]
 * @param {Record<string, Words>} sheet.labels
 * @param {string} locale
 */
function drawQuestion(sheet, locale) {
  const content = document.getElementById("content");
  if (document.readyState !== "complete" || !content) return false;
  const isChinese = (locale || navigator.language).startsWith("zh");
  const { labels } = sheet;

  /** @param {Words} words */
  const say = (words) => (isChinese && words.zh) || words.en;

  /**
   * @param {string} kind A tag, and any classes after dots.
   * @param {(Node | string)[]} children
   */
  function make(kind, children) {
    const [tag, ...classes] = kind.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes);
    for (const child of children) element.append(child);
    return element;
  }

  /**
   * Shows a value. Where it is long, what differs from the other is marked, and a long shared end is left out.
   * @param {string} text
   * @param {string} [other]
   * @returns {(Node | string)[]}
   */
  function value(text, other) {
    const context = 60;
    if (text === "") return [make("i", [say(labels.empty)])];
    const [a, b] = [[...text], [...(other ?? "")]];
    const shorter = Math.min(a.length, b.length);
    if (shorter < context) return [text];
    let [start, end] = [0, 0];
    while (start < shorter && a[start] === b[start]) start++;
    while (end < shorter - start && a.at(-1 - end) === b.at(-1 - end)) end++;
    const [before, after] = [a.slice(0, start), a.slice(a.length - end)];
    const same = () => make("i", [say(labels.same)]);
    return [
      ...(start > 2 * context ? [same(), before.slice(-context).join("")] : [before.join("")]),
      make("mark", [a.slice(start, a.length - end).join("")]),
      ...(end > 2 * context ? [after.slice(0, context).join(""), same()] : [after.join("")]),
    ];
  }

  /**
   * @param {Row} row
   * @param {boolean} hasOld
   */
  function cells(row, hasOld) {
    const [old, next] = [row.old && say(row.old), say(row.new)];
    const field = Object.assign(make("th", [say(row.field)]), { scope: "row" });
    const before = make("td.old.faint", old === undefined ? [] : value(old, next));
    return [field, ...(hasOld ? [before] : []), make(row.changed ? "td.changed" : "td", value(next, old))];
  }

  /**
   * @param {Group[]} groups One for each record.
   * @param {boolean} isNamed Whether the first column says which record a row belongs to.
   */
  function table(groups, isNamed) {
    const hasOld = groups.some((group) => group.rows?.some((row) => row.old));
    const hasRows = groups.some((group) => group.rows?.length || group.notes?.length);
    if (!hasRows && !isNamed) return "";
    const isAbout = isNamed && groups.some((group) => group.name.en || group.facts?.length);
    const fields = hasOld ? [labels.field, labels.old, labels.new] : [labels.field, labels.value];
    const titles = [...(isNamed ? [labels.record] : []), ...(hasRows ? fields : [])].map((title) => {
      const cell = Object.assign(make("th", [say(title)]), { scope: "col" });
      if (title === labels.field) cell.style.width = isAbout ? "18%" : "26%";
      if (title === labels.record && hasRows) cell.style.width = isAbout ? "38%" : "12%";
      return cell;
    });
    const bodies = groups.map(({ number, name, facts = [], notes = [], rows = [] }) => {
      const warnings = notes.map((note) => make("td", [make("p.warning", [say(note)])]));
      const lines = warnings.map((cell) => /** @type {Node[]} */ ([Object.assign(cell, { colSpan: fields.length })]));
      for (const row of rows) lines.push(cells(row, hasOld));
      if (isNamed) {
        const about = facts.map(({ label, value }) =>
          make("span.part.faint", [facts.length > 1 ? `${say(label)}: ` : "", say(value)]),
        );
        const head = make("th", [make("span.part", [`${number}. ${say(name)}`]), ...about]);
        Object.assign(head, { scope: "rowgroup", rowSpan: Math.max(lines.length, 1) });
        lines[0] = [head, ...(lines[0] ?? [])];
      }
      const tableRows = lines.map((line) => make("tr", line));
      return make("tbody", tableRows);
    });
    return make("table", [make("thead", [make("tr", titles)]), ...bodies]);
  }

  const { warnings = [], lines = [], facts = [], records = [], further = [], values = [], details = [] } = sheet;
  const isMany = records.length > 1;
  const parts = [
    ...warnings.map((warning) => make("p.warning", [say(warning)])),
    ...lines.map((line) => make("p", [say(line)])),
  ];
  const pairs = facts.flatMap((fact) => [make("dt", [say(fact.label)]), make("dd", [say(fact.value)])]);
  if (pairs.length) parts.push(make("dl", pairs));
  content.append(...parts, table(records, isMany), ...further.map((line) => make("p", [say(line)])));
  if (values.length) content.append(table(values, true));
  if (details.length) content.append(make("details", [make("summary", [say(labels.details)]), table(details, isMany)]));
  if (sheet.text) content.append(make("details", [make("summary", [say(labels.text)]), make("p", [sheet.text])]));
  const { footnote, no, yes } = labels;
  for (const [id, words] of Object.entries({ title: sheet.title, site: sheet.site, footnote, no, yes })) {
    document.getElementById(id)?.append(say(words));
  }
  document.documentElement.lang = isChinese ? "zh-CN" : "en";
  document.title = say(labels.window);
  document.getElementById("dialog")?.removeAttribute("hidden");

  /** @param {number} least The window is as tall as its question, within the screen. */
  const fit = (least) => {
    content.style.flex = "none";
    const wanted = (document.querySelector("footer")?.getBoundingClientRect().bottom ?? 0) + outerHeight - innerHeight;
    content.style.flex = "";
    resizeTo(outerWidth, Math.max(least, Math.min(Math.ceil(wanted), tallest)));
  };
  const tallest = Math.min(680, screen.availHeight);
  moveTo((screen.availWidth - outerWidth) / 2, (screen.availHeight - tallest) / 2);
  fit(0);
  // It never shrinks, which could bring Approve under the pointer.
  content.addEventListener("toggle", () => fit(outerHeight), { capture: true });
  return true;
}
