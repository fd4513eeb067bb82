// Single-key shortcuts. A button's `data-key` lists the keys that press it.

export function onKeys(section, handle = () => false) {
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input, select, textarea");
    if (section.hidden || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(event)) return event.preventDefault();
    const key = event.key.toLowerCase();
    const button = [...section.querySelectorAll("[data-key]")].find((b) => b.dataset.key.split(" ").includes(key));
    // A key that is held down must not decide pairs that nobody has read.
    if (!button || button.closest("[hidden]") || (event.repeat && !key.startsWith("arrow"))) return;
    event.preventDefault();
    button.click();
  });
}

/** Returns a wrapper whose actions run one after another, so that quick keys are neither lost nor reordered. */
export function inTurn() {
  let last = Promise.resolve();
  let failures = 0;
  return (action) =>
    (...values) => {
      // Keys pressed before a failure were meant for a screen that never came.
      const expected = failures;
      const result = last.then(() => expected === failures && action(...values));
      last = result.catch(() => failures++);
      return result.then(() => {});
    };
}
