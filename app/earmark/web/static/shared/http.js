// Requests to the server that these files came from, under whatever prefix a proxy gives it.

export const SERVER = new URL("../../", import.meta.url);

const PATIENCE_MS = 20_000;
const PAUSES_MS = [400, 1200];
const LONGEST_PAUSE_MS = 5000;

/** A request that failed. `status` is 0 when no answer came. */
export class Failure extends Error {
  constructor(status, message, retryAfter = 0) {
    super(message);
    this.status = status;
    this.retryAfter = retryAfter;
  }

  /** Whether the same request may work a moment later. */
  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** The JSON answer to a GET, or to a POST of `body`. A passing failure is tried twice more. */
export async function request(path, options = {}) {
  for (const pause of PAUSES_MS) {
    try {
      return await requestOnce(path, options);
    } catch (failure) {
      if (!failure.passing) throw failure;
      const wait = Math.min(Math.max(pause, 1000 * failure.retryAfter), LONGEST_PAUSE_MS);
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }
  return requestOnce(path, options);
}

export async function requestOnce(path, { query = {}, body, key }) {
  const url = new URL(path, SERVER);
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null && value !== "") url.searchParams.set(name, value);
  }
  let response;
  try {
    response = await fetch(url, {
      method: body ? "POST" : "GET",
      headers: {
        ...(body && { "Content-Type": "application/json" }),
        ...(key && { Authorization: `Bearer ${key}` }),
      },
      body: body && JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.ok) return await response.json();
  } catch {
    throw new Failure(0, "The server cannot be reached.");
  }
  // A proxy's error page is not a problem document.
  const problem = await response.json().catch(() => null);
  const message = problem?.detail ?? `The server answered with error ${response.status}.`;
  throw new Failure(response.status, message, Number(response.headers.get("Retry-After")) || 0);
}
