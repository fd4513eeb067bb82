// The one place for progress and errors.

import { $ } from "./dom.js";

export function notify(message, { error = false } = {}) {
  $("notice").hidden = !message;
  $("notice").classList.toggle("error", error);
  $("notice-text").textContent = message;
}

$("notice-close").onclick = () => notify("");
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  notify(event.reason.message, { error: true });
});
