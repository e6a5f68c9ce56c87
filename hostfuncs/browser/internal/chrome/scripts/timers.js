/**
 * Runs first in a form's page, in the page's own world, so that fill.js can wait for just as long as its short timers
 * need. It guards nothing.
 */
function watchTimers() {
  let due = 0;
  globalThis.setTimeout = new Proxy(setTimeout, {
    apply(start, self, args) {
      const delay = Number(args[1]) || 0;
      if (delay <= 1000) due = Math.max(due, performance.now() + delay);
      return Reflect.apply(start, self, args);
    },
  });
  addEventListener("airlock-timers", (event) => performance.now() <= due && event.preventDefault());
}
