/**
 * Adds items to the tab's sessionStorage, and returns all that it has. Only the host sees the result.
 * @param {Record<string, string>} items
 */
function shareSession(items) {
  if (origin === "null") return { origin };
  for (const [key, value] of Object.entries(items)) sessionStorage.setItem(key, value);
  return { origin, items: Object.fromEntries(Object.entries(sessionStorage)) };
}
