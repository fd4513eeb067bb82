// Calls to the server, with its token if it asks for one.

import { $ } from "./dom.js";

function askForToken() {
  const dialog = $("token-dialog");
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true })).then(() =>
    sessionStorage.setItem("token", $("token").value),
  );
}

/** `body` is a Blob, or anything that JSON can hold. A refusal throws an Error with a `status`. */
export async function request(method, path, body) {
  const raw = body === undefined || body instanceof Blob;
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}`, {
    method,
    body: raw ? body : JSON.stringify(body),
    headers: {
      "Content-Type": raw ? "application/octet-stream" : "application/json",
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    keepalive: method === "DELETE",
  }).catch(() => {
    throw new Error("The server does not answer. Is radvqa serve still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) return askForToken().then(() => request(method, path, body));
  const refusal = await response.json().catch(() => null);
  const message = refusal?.error?.message ?? `The server failed (HTTP ${response.status}).`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const json = async (...call) => (await request(...call)).json();
export const blob = async (...call) => (await request(...call)).blob();
export const info = await json("GET", "info");
