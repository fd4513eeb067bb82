// The black-out boxes on a review's picture. A box is [left, top, right, bottom] in fractions.
// Only a stored box is black. One that is being dragged is an outline, so the screen never promises more than is saved.

import { clamp, element, text } from "./dom.js";
import { arrowStep } from "./keys.js";

const SMALLEST = 0.005;
const LISTS = { blackout: "Your box", text_boxes: "Found text" };

export const FIRST_BOX = [0, 0, 0.4, 0.1];

const rounded = (box) => box.map((edge) => Number(clamp(edge).toFixed(4)));

function moved([left, top, right, bottom], [dx, dy]) {
  const [x, y] = [clamp(dx, -left, 1 - right), clamp(dy, -top, 1 - bottom)];
  return rounded([left + x, top + y, right + x, bottom + y]);
}

const resized = ([left, top, right, bottom], [dx, dy]) =>
  rounded([left, top, Math.max(right + dx, left + 2 * SMALLEST), Math.max(bottom + dy, top + 2 * SMALLEST)]);

function laidOver(node, [left, top, right, bottom]) {
  node.style.inset = [top, 1 - right, 1 - bottom, left].map((edge) => `${100 * edge}%`).join(" ");
  return node;
}

export class Boxes {
  #frame;
  #layer;
  #outline = element("div", { className: "outline", hidden: true });
  #edit;
  #onTap;
  #dragged = false;

  /**
   * `edit(list, index, change)` must store what `change` makes of that box: another box, or null for none.
   * An index of null is a new box. `onTap(point)` gets the clicks that are no drag.
   */
  constructor(frame, edit, onTap) {
    [this.#frame, this.#edit, this.#onTap] = [frame, edit, onTap];
    this.#layer = frame.addLayer();
    frame.addLayer().append(this.#outline);
    frame.node.onclick = (event) => void (this.#dragged || event.target.closest(".box") || this.#onTap(frame.pointAt(event)));
    frame.node.onpointerdown = (down) => {
      this.#dragged = false;
      // A finger on the picture scrolls the page.
      if (down.pointerType === "touch" || down.target.closest(".box")) return;
      const span = ([x0, y0], [x, y]) => [Math.min(x0, x), Math.min(y0, y), Math.max(x0, x), Math.max(y0, y)];
      this.#drag(down, "blackout", null, span);
    };
  }

  /** `lists` holds the boxes under the names in LISTS. `chosen`, as [list, index], gets the keys. */
  show(lists, chosen) {
    this.#frame.node.onpointermove = null;
    this.#outline.hidden = true;
    this.#layer.replaceChildren();
    for (const list of Object.keys(LISTS)) {
      for (const [index, box] of (lists[list] ?? []).entries()) {
        const node = this.#layer.appendChild(this.#box(list, index, box));
        if (String(chosen) === String([list, index])) node.focus({ preventScroll: true });
      }
    }
  }

  #box(list, index, box) {
    const remove = () => this.#edit(list, index, () => null);
    const cross = element("button", { ariaLabel: "Remove this box", tabIndex: -1, onclick: remove }, "×");
    const corner = text("div", "corner");
    const node = element("div", { className: `box ${list}`, tabIndex: 0, role: "group", ariaLabel: LISTS[list] }, cross, corner);
    node.onpointerdown = (down) => {
      if (down.target === cross || (down.pointerType === "touch" && !node.matches(":focus"))) return;
      const shape = down.target === corner ? resized : moved;
      this.#drag(down, list, index, ([x0, y0], [x, y]) => shape(box, [x - x0, y - y0]));
    };
    node.onkeydown = (event) => {
      const step = arrowStep(event);
      if (step) this.#edit(list, index, (stored) => (event.shiftKey ? resized : moved)(stored, step));
      else if (["Delete", "Backspace"].includes(event.key)) remove();
      else if (["Enter", "Escape"].includes(event.key)) node.blur();
      else return;
      event.preventDefault();
    };
    return laidOver(node, box);
  }

  /** `shape` makes a box of where the drag began and where it is. */
  #drag(down, list, index, shape) {
    if (down.button !== 0) return;
    const { node } = this.#frame;
    const start = this.#frame.pointAt(down);
    let box = null;
    node.onpointermove = (move) => {
      if (!move.buttons) return void (node.onpointermove = null);
      if (!box && Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) < 4) return;
      node.setPointerCapture(move.pointerId);
      this.#dragged = true;
      box = shape(start, this.#frame.pointAt(move));
      laidOver(this.#outline, box).hidden = false;
    };
    node.onpointerup = node.onpointercancel = ({ type }) => {
      const finished = node.onpointermove && type === "pointerup" && box;
      node.onpointermove = null;
      this.#outline.hidden = true;
      if (finished && box[2] - box[0] > SMALLEST && box[3] - box[1] > SMALLEST) this.#edit(list, index, () => box);
    };
  }
}
