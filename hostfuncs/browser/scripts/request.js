/**
 * Sends one request and reads up to limit bytes of its answer. The host follows any redirect itself.
 * @param {{method: string, url: string, headers: Record<string, string>, body: string, multipart: boolean, omit: boolean, limit: number}} given
 * @returns {Promise<{failed?: boolean, binary?: boolean, cut?: boolean, size?: number, body?: string}>}
 */
async function sendRequest({ method, url, headers, body, multipart, omit, limit }) {
  const form = new FormData();
  if (multipart) {
    new URLSearchParams(body).forEach((value, name) => form.append(name, value));
    delete headers["content-type"]; // fetch adds the boundary
  }
  /** @type {Uint8Array[]} */
  const chunks = [];
  let size = 0;
  let type;
  try {
    const response = await fetch(url, {
      method,
      headers,
      body: multipart ? form : body || null,
      credentials: omit ? "omit" : "include",
      redirect: "manual",
      cache: "no-store",
    });
    type = response.headers.get("content-type") ?? "";
    const reader = response.body?.getReader();
    while (reader && size <= limit) {
      const { value } = await reader.read();
      if (!value) break;
      chunks.push(value);
      size += value.length;
    }
    await reader?.cancel();
  } catch {
    return { failed: true };
  }

  const cut = size > limit;
  const bytes = new Uint8Array(Math.min(size, limit));
  size = 0;
  for (const chunk of chunks) {
    const part = chunk.subarray(0, bytes.length - size);
    bytes.set(part, size);
    size += part.length;
  }

  const start = new TextDecoder("latin1").decode(bytes.subarray(0, 1024));
  const marked = start.startsWith("\xff\xfe") ? "utf-16le" : start.startsWith("\xfe\xff") ? "utf-16be" : start.startsWith("\xef\xbb\xbf") ? "utf-8" : "";
  const declared = /charset=["']?([\w-]+)/i.exec(type) ?? (/html/i.test(type) ? /<meta[^>]+charset=["']?([\w-]+)/i.exec(start) : null);
  let decoder = new TextDecoder();
  try {
    decoder = new TextDecoder(marked || declared?.[1]);
  } catch {
    // An unknown charset is read as UTF-8.
  }
  const text = decoder.decode(bytes, { stream: cut });
  const textual = /^text\/|[/+-](nd)?json|[/+]xml|javascript|yaml|urlencoded|graphql/i.test(type);
  const binary = !textual && size > 0 && (/^(image|audio|video|font)\/|pdf|zip/i.test(type) || text.includes("\0") || text.includes("\ufffd"));
  return { binary, cut, size, body: binary ? "" : text };
}
