/**
 * Makes a file input for the host to fill.
 * @param {string} name
 */
function makeFileInput(name) {
  return Object.assign(document.createElement("input"), { type: "file", name });
}
