/**
 * Gives each element a selector that matches it alone, by the most lasting means that it offers.
 * @param {...unknown} elements
 * @returns {string[]}
 */
function makeSelectors(...elements) {
  /**
   * @param {Element} element
   * @returns {string[]} the ways to name it, best first
   */
  const names = (element) => {
    const tag = CSS.escape(element.localName);
    const ways = [];
    // An id that ends in a number may come from a counter, so it is the last resort.
    const counted = [];
    for (const name of ["id", "data-testid", "data-test", "name", "aria-label", "href", "title", "placeholder"]) {
      const value = element.getAttribute(name);
      // Frameworks number their ids afresh at each load, and a query may hold a token.
      if (!value || value.length > 60 || /["\\\n?]|>>>|\d{4}|^:|[\da-f]{12}/.test(value)) continue;
      const way = name === "id" && /^[a-z][\w-]*$/i.test(value) ? `#${value}` : `${tag}[${name}="${value}"]`;
      if (name === "id" && /\d$/.test(value)) counted.push(way);
      else ways.push(way);
    }
    const classes = Array.from(element.classList).filter(
      (name) => /^[a-z][a-z_-]*$/i.test(name) && !/^ng-|active|focus|hover|selected|open/.test(name),
    );
    return [...ways, ...classes.map((name) => `${tag}.${name}`), ...counted, tag];
  };

  /** @type {(element: Element) => string} */
  const selectorOf = (element) => {
    const root = element.getRootNode();
    // Asking the mode of a built-in shadow root, such as a select's, crashes the page.
    if (!(root instanceof Document || (root instanceof ShadowRoot && root.host.shadowRoot === root))) return "";
    const host = root instanceof ShadowRoot ? `${selectorOf(root.host)} >>> ` : "";
    let below = "";
    for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
      const { localName } = at;
      const siblings = Array.from(at.parentNode?.children ?? []).filter((sibling) => sibling.localName === localName);
      const place = CSS.escape(localName) + (siblings.length > 1 ? `:nth-of-type(${siblings.indexOf(at) + 1})` : "");
      const unique = [...names(at), ...(below ? [place] : [])].find((name) => {
        const matches = root.querySelectorAll(name + below);
        return matches.length === 1 && matches[0] === element;
      });
      if (unique) return host + unique + below;
      below = ` > ${place}${below}`;
    }
    return root.querySelector(below.slice(3)) === element ? host + below.slice(3) : "";
  };

  return elements.map((element) => {
    try {
      return element instanceof Element ? selectorOf(element) : "";
    } catch {
      return ""; // such as a form whose fields hide its methods
    }
  });
}
