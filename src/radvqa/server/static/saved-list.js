// A row in a list of reviews, studies or raters.

import { action, screenChanged } from "./actions.js";
import { request } from "./api.js";
import { element } from "./dom.js";

/** `loss` names what deleting the thing at `path` destroys. */
export function deletableRow({ name, path, loss, refresh }, ...cells) {
  const onclick = action(async () => {
    if (!confirm(`Delete “${name}”, with ${loss}? This cannot be undone.`)) return;
    await request("DELETE", path);
    await refresh();
    screenChanged();
  });
  return element("li", {}, ...cells, element("button", { className: "quiet", ariaLabel: `Delete ${name}`, onclick }, "Delete"));
}
