/**
 * Runs first in each document, in the page's own world. Chrome does not show a body that is a stream, so this reads it
 * to its end before it is sent. It guards nothing: a stream that gets past it is held.
 */
function bufferStreamedBodies() {
  /** @param {Request} request */
  const isStreamed = (request) => {
    try {
      return !new Request(request.clone(), { method: "POST", mode: "no-cors" }); // which only a stream makes throw
    } catch {
      return !request.bodyUsed;
    }
  };
  globalThis.fetch = new Proxy(fetch, {
    apply(send, self, [input, init]) {
      const isOwn = !init?.body && input instanceof Request && input.body && isStreamed(input);
      const body = isOwn ? input.body : init?.body;
      if (!(body instanceof ReadableStream)) return Reflect.apply(send, self, [input, init]);
      return new Response(body).arrayBuffer().then((bytes) => send(input, { ...init, body: bytes }));
    },
  });
}
