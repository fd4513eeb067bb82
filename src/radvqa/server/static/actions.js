// The one guard against repeated input: an input acts once, and only on what was on screen when it was given.

import { attempt } from "./notice.js";

const SETTLE_MILLISECONDS = 300;

let queue = Promise.resolve();
let screen = 0;
let failures = 0;
let settling;

/** Call this in the instant that another page, pair or question is shown. */
export function screenChanged() {
  screen++;
  // The second tap of a double tap may come after the change, and not every browser counts taps.
  const settle = (value) => document.querySelectorAll("[data-decides]").forEach((node) => (node.ariaDisabled = value));
  settle("true");
  clearTimeout(settling);
  settling = setTimeout(settle, SETTLE_MILLISECONDS, null);
}

/**
 * A handler whose `work` waits for that of earlier inputs. It is dropped if one of those fails, so that the
 * notice stays, or changes the screen, unless the work suits `anyScreen`.
 */
export function action(work, { anyScreen = false } = {}) {
  return (...values) => {
    const given = { screen, failures };
    queue = queue.then(async () => {
      const stillMeant = given.failures === failures && (anyScreen || given.screen === screen);
      if (stillMeant && !(await attempt(() => work(...values)))) failures++;
    });
  };
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

// `detail` counts the clicks of a double click, and is 0 where a key pressed the button.
addEventListener(
  "click",
  (event) => {
    const { target, detail } = event;
    const repeated = detail > 1 && target.closest("button:not([data-repeats]), a, .frame");
    if (repeated || (detail && target.closest('[aria-disabled="true"]'))) swallow(event);
  },
  true,
);

// A key that is held down may type or move, but presses nothing again.
addEventListener(
  "keydown",
  (event) => {
    const types = event.target.matches("textarea") || (event.target.matches("input") && event.key !== "Enter");
    if (event.repeat && !types && /^(Enter|Delete|Backspace|.)$/.test(event.key)) swallow(event);
  },
  true,
);
