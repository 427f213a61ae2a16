// What the address says is on show. Each search, call and record thus has a link, and Back works.

/** @returns {{ page: "inbox" | "log", fields: URLSearchParams }} */
export function here() {
  const [page, ...query] = location.hash.slice(1).split("?");
  return { page: page === "log" ? "log" : "inbox", fields: new URLSearchParams(query.join("?")) };
}

/**
 * @param {"inbox" | "log"} page
 * @param {Iterable<string[]>} fields
 */
export function addressOf(page, fields) {
  const query = new URLSearchParams([...fields]).toString();
  return query ? `#${page}?${query}` : `#${page}`;
}
