/**
 * Lists the places where a token may live, with their values. Only the host sees the result.
 * @param {object} given
 * @param {string} [given.html] a fetched page to search in place of this one; none of it runs or loads
 * @param {string} [given.page] the URL of that page
 * @param {string[]} [given.keys] the storage items to read, if not all
 */
function listSpots({ html, page = location.href, keys }) {
  const doc = html === undefined ? document : new DOMParser().parseFromString(html, "text/html");
  /** @type {{kind: string, key: string, value: string, page: string, path?: string[], action?: string}[]} */
  const spots = [];
  /** @type {Record<string, number>} */
  const counts = {};
  /** @type {(kind: string, key: string, value: string, more?: {path?: string[], action?: string}) => void} */
  const add = (kind, key, value, more) => {
    const group = kind.endsWith("Storage") ? `${kind} ${key}` : kind;
    counts[group] = (counts[group] ?? 0) + 1;
    if (key && value && value.length <= 16384 && counts[group] <= 2000 && spots.length < 20000) spots.push({ kind, key, value, page, ...more });
  };

  for (const meta of doc.querySelectorAll("meta")) add("meta", meta.name || meta.getAttribute("property") || "", meta.content);
  for (const input of doc.querySelectorAll("input")) {
    if (input.type === "hidden") {
      const action = URL.parse((input.form && Element.prototype.getAttribute.call(input.form, "action")) ?? "", page)?.pathname;
      add("input", input.name || input.id, input.value, { action });
    } else if (!["checkbox", "radio", "submit", "button"].includes(input.type)) {
      add("typed", input.type === "password" ? "password" : input.name || input.id, input.value);
    }
  }
  for (const element of doc.querySelectorAll("html, head, body, body > *")) {
    for (const { name, value } of Array.from(element.attributes)) if (name.startsWith("data-")) add("script", name, value);
  }
  for (const script of doc.querySelectorAll("script:not([src])")) {
    for (const [, name, value] of (script.textContent ?? "").matchAll(/(?<![\w$-])([\w$-]{1,80})["']?\s{0,9}[:=]\s{0,9}["']([^"'\s\\]{8,4096})["']/g)) add("script", name ?? "", value ?? "");
  }

  /** @type {(kind: string, key: string, value: unknown, path: string[]) => void} */
  const walk = (kind, key, value, path) => {
    if (typeof value === "string" && /^["[{]/.test(value)) {
      try {
        return walk(kind, key, JSON.parse(value), path); // some stores keep JSON inside JSON
      } catch {
        // It only began like JSON.
      }
    }
    if (typeof value === "string") add(kind, key, value, { path });
    else if (typeof value === "object" && value && path.length < 6) for (const [name, inner] of Object.entries(value)) walk(kind, key, inner, [...path, name]);
  };
  // An error page or a sandboxed one has no storage, and throws at the mention of it.
  if (origin === "null") return spots;
  for (const [kind, storage] of Object.entries({ localStorage, sessionStorage })) {
    for (const key of keys ?? Object.keys(storage)) walk(kind, key, storage.getItem(key), []);
  }
  return spots;
}
