// A row in the list of saved reviews or studies.

import { request } from "./api.js";
import { element, text } from "./dom.js";

/** `loss` names what deleting the thing at `path` destroys. */
export function savedRow({ title, summary, path, loss, refresh }) {
  const onclick = async () => {
    if (!confirm(`Delete “${title.textContent}”, with ${loss}? This cannot be undone.`)) return;
    await request("DELETE", path);
    await refresh();
  };
  const remove = element("button", { className: "quiet", ariaLabel: `Delete ${title.textContent}`, onclick }, "Delete");
  return element("li", {}, title, text("span", "muted", summary), remove);
}
