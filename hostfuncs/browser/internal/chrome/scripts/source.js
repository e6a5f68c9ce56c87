/**
 * Returns the rendered document as HTML, with what its open shadow roots show in their hosts' place.
 * @param {number} limit the most characters
 */
function readSource(limit) {
  const copy = document.implementation.createHTMLDocument();
  /** @type {(node: Node) => Node} */
  const flatten = (node) => {
    const shown = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : (node instanceof Element && node.shadowRoot?.childNodes) || node.childNodes;
    const clone = copy.importNode(node);
    for (const child of Array.from(shown)) clone.appendChild(flatten(child));
    return clone;
  };
  const html = /** @type {Element} */ (flatten(document.documentElement)).outerHTML;
  return { url: location.href, html: html.slice(0, limit), cut: html.length > limit };
}
