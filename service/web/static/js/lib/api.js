// Calls to the HTTP API.

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const matchPath = (id) => `api/matches/${encodeURIComponent(id)}`;

export const benchPage = (id) => `bench?match=${encodeURIComponent(id)}`;

/** `query` may hold arrays, which repeat their key, and nulls, which are left out. */
export function url(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([key, value]) => [value ?? []].flat().map((one) => [key, one]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

export async function request(path, query, options) {
  const response = await fetch(url(path, query), { signal: AbortSignal.timeout(10_000), ...options });
  if (!response.ok) throw new ApiError(response.status, (await response.json()).detail);
  return response;
}

export const get = async (path, query) => (await request(path, query)).json();

/** Every page of a match's events. */
export async function allEvents(id, query) {
  const events = [];
  for (let after = 0; after != null;) {
    const page = await get(`${matchPath(id)}/events`, { ...query, after, limit: 5000 });
    events.push(...page.events);
    after = page.next;
  }
  return events;
}
