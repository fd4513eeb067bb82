// Single-key shortcuts. A button's `data-key` lists the keys that press it.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 0.01;

/** How far an arrow key moves something on the picture, as [x, y]. Undefined for other keys. */
export const arrowStep = (event) => ARROWS[event.key]?.map((direction) => direction * STEP);

/** `otherKey` gets the keys that press no button. */
export function onKeys(section, otherKey) {
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    // An empty field has no use for the arrows.
    const field = target.matches("select, textarea") || (target.matches("input") && (target.value || !arrowStep(event)));
    // A field that was just hidden keeps the focus until the next frame is drawn.
    const typing = field && !target.closest("[hidden]");
    if (section.hidden || typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const button = [...section.querySelectorAll("[data-key]")].find(
      (candidate) => candidate.dataset.key.split(" ").includes(key.toLowerCase()) && !candidate.closest("[hidden]"),
    );
    if (!button) return otherKey(event);
    event.preventDefault();
    button.click();
  });
}
