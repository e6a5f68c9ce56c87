/**
 * Hands a file to a file input, or drops it on any other element, and says whether it was taken.
 * @param {Element} target
 * @param {HTMLInputElement} source an input of the host's, which holds the file
 */
function handOverFile(target, source) {
  const dataTransfer = new DataTransfer();
  const isInput = target instanceof HTMLInputElement && target.type === "file";
  for (const file of [...((isInput && target.multiple && target.files) || []), ...(source.files ?? [])])
    dataTransfer.items.add(file);
  if (isInput) target.files = dataTransfer.files;
  const how = { dataTransfer, bubbles: true, cancelable: true, composed: true };
  const types = isInput ? ["input", "change"] : ["dragenter", "dragover", "drop"];
  return !types.map((type) => target.dispatchEvent(new (isInput ? Event : DragEvent)(type, how))).pop() || isInput;
}
