// The secret that goes with each call: the server's token, or the key in a rater's link.

import { $ } from "./dom.js";

const query = new URLSearchParams(location.search);
/** The one study that a rater's link opens, or null. */
export const ratersStudy = query.get("study");

// The printed token serves every tab and dies with its server. A typed one may last, so only this tab keeps it.
if (query.has("token")) {
  localStorage.setItem("token", query.get("token"));
  sessionStorage.removeItem("token");
  history.replaceState(null, "", location.pathname + location.hash); // so that a copied address does not hold it
}

const secret = () => (ratersStudy ? query.get("key") : (sessionStorage.getItem("token") ?? localStorage.getItem("token")));

/** What is no token, and could not even go into a header, counts as a wrong one. */
export const authorization = () => (/^[!-~]+$/.test(secret() ?? "") ? { Authorization: `Bearer ${secret()}` } : {});

/** Call this when the server has refused the secret. It throws unless the user gives another. */
export async function askForToken() {
  if (ratersStudy) throw new Error("This link does not open a study. Ask whoever sent it for a new one.");
  const dialog = $("token-dialog");
  if (!dialog.open) {
    $("token-refused").hidden = secret() === null;
    $("token").value = dialog.returnValue = "";
    dialog.showModal();
  }
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (!dialog.returnValue) throw new Error("This needs the token. Open the address that radvqa serve printed.");
  sessionStorage.setItem("token", $("token").value.trim().replace(/.*[?&]token=(\w+).*/, "$1"));
}

$("token-cancel").onclick = () => $("token-dialog").close("");
