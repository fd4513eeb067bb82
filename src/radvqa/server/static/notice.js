// The one place for progress and errors. A notice lasts until the user does the next thing.

import { $ } from "./dom.js";

export function notify(message, { error = false } = {}) {
  $("notice").hidden = !message;
  $("notice").classList.toggle("error", error);
  $("notice-text").textContent = message;
}

/** Do what the user asked for, in place of the last notice. Resolves to whether it worked. */
export async function attempt(work) {
  notify("");
  try {
    await work();
    return true;
  } catch (error) {
    notify(error.message, { error: true });
    return false;
  }
}

$("notice-close").onclick = () => notify("");
