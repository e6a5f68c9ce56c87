/**
 * Has the browser itself encode and submit a form's entries. The host takes the answer, so the page stays.
 * @param {{method: string, url: string}} target
 * @param {{page: string, enctype: string, charset: string, entries: {name: string, value: string, isFile: boolean}[]}} given
 * @param {...HTMLInputElement} files each goes into the first empty file field of its name
 */
function submitForm({ method, url }, { page, enctype, charset, entries }, ...files) {
  const form = Object.assign(document.createElement("form"), { method, action: url, enctype, acceptCharset: charset });
  const fields = entries.map(({ name, value, isFile }) => {
    const at = isFile ? files.findIndex((file) => file.name === name) : -1;
    return at >= 0 ? files.splice(at, 1) : Object.assign(document.createElement("input"), isFile ? { type: "file", name } : { type: "hidden", name, value });
  });
  form.append(...fields.flat());
  // Some apps check the Referer, and return to it.
  if (new URL(page).origin === origin) history.replaceState(null, "", page);
  // A field may have the name of one of the form's methods, or the form that of one of the document's.
  Reflect.get(Document.prototype, "body", document)?.replaceChildren(form);
  HTMLFormElement.prototype.submit.call(form);
}
