/** Says how long ago the document's elements or text last changed, as far as is known since the first call. */
function takePulse() {
  const state = /** @type {{changedAt?: number}} */ (globalThis);
  if (state.changedAt === undefined) {
    const note = () => (state.changedAt = performance.now());
    note();
    new MutationObserver(note).observe(document, { subtree: true, childList: true, characterData: true });
  }
  return {
    stillMs: Math.round(performance.now() - (state.changedAt ?? 0)),
    charset: Reflect.get(Document.prototype, "characterSet", document),
  };
}
