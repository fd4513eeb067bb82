// Calls to the server.

import { element } from "./dom.js";
import { askForToken, authorization } from "./token.js";

/** What /api/info says. It is filled before any page but a rater's is shown. */
export const info = {};

/** `body` is a Blob, or anything that JSON can hold. A refusal throws an Error with a `status`, 0 for no reply. */
export async function request(method, path, body) {
  const raw = body === undefined || body instanceof Blob;
  const response = await fetch(`api/${path}`, {
    method,
    body: raw ? body : JSON.stringify(body),
    headers: { "Content-Type": raw ? "application/octet-stream" : "application/json", ...authorization() },
    keepalive: method === "DELETE",
  }).catch(() => {
    throw Object.assign(new Error("The server does not answer. Is radvqa serve still running?"), { status: 0 });
  });
  if (response.ok) return response;
  if (response.status === 401) return askForToken().then(() => request(method, path, body));
  const refusal = await response.json().catch(() => null);
  const message = refusal?.error?.message ?? `The server failed (HTTP ${response.status}).`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const json = async (...call) => (await request(...call)).json();
export const blob = async (...call) => (await request(...call)).blob();
export const can = (ability) => info.abilities.includes(ability);

/** Save the file at `path`. Returns the response's headers. */
export async function download(path) {
  const response = await request("GET", path);
  const [, name] = response.headers.get("Content-Disposition").split('"');
  const link = element("a", { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
  return response.headers;
}
