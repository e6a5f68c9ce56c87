/**
 * Sends one request, if it is given, and reads the next piece of its answer. The host follows any redirect itself.
 * @param {string} id names the request
 * @param {number} wanted about how many bytes to read; zero ends the request
 * @param {{method: string, url: string, headers: Record<string, string>, body: string, multipart: boolean, omit: boolean}} [given]
 * @param {...HTMLInputElement} inputs the files: a multipart body's, or else the one that is the body
 * @returns {Promise<{failed?: boolean, more?: boolean, data?: string}>} data is base64
 */
async function sendRequest(id, wanted, given, ...inputs) {
  const state = /** @type {{readers?: Map<string, ReadableStreamDefaultReader<Uint8Array> | undefined>}} */ (globalThis);
  const readers = (state.readers ??= new Map());
  try {
    if (given) {
      const { method, url, headers, body, multipart, omit } = given;
      const form = new FormData();
      if (multipart) {
        new URLSearchParams(body).forEach((value, name) => form.append(name, value));
        for (const input of inputs) form.append(input.name, input.files?.[0] ?? "");
        delete headers["content-type"]; // fetch adds the boundary
      }
      const response = await fetch(url, {
        method,
        headers,
        body: multipart ? form : (inputs[0]?.files?.[0] ?? (body || null)),
        credentials: omit ? "omit" : "include",
        redirect: "manual",
        cache: "no-store",
        referrer: "/",
      });
      readers.set(id, response.body?.getReader());
    }
    const reader = readers.get(id);
    readers.delete(id);
    if (!wanted) await reader?.cancel();
    let bytes = "";
    while (reader && bytes.length < wanted) {
      const { value } = await reader.read();
      if (!value) return { data: btoa(bytes) };
      for (let at = 0; at < value.length; at += 8192) bytes += Reflect.apply(String.fromCharCode, null, value.subarray(at, at + 8192));
    }
    if (!reader || !wanted) return {};
    readers.set(id, reader);
    return { data: btoa(bytes), more: true };
  } catch {
    return { failed: true };
  }
}
