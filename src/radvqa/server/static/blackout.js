// Draw a black-out box, by dragging or with the keyboard. A box is [left, top, right, bottom] in fractions.

const SMALLEST = 0.005;
const STEP = 0.01;
const FIRST_BOX = [0, 0, 0.4, 0.1];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value));

export class BoxDrawer {
  /** The box that is being drawn, or null. */
  draft = null;
  #redraw;
  #save;

  constructor(node, redraw, save) {
    this.#redraw = redraw;
    this.#save = save;
    const point = (event) => {
      const { left, top, width, height } = node.getBoundingClientRect();
      return [clamp((event.clientX - left) / width), clamp((event.clientY - top) / height)];
    };
    node.onpointerdown = (down) => {
      if (down.button !== 0) return;
      node.setPointerCapture(down.pointerId);
      const [x0, y0] = point(down);
      node.onpointermove = (move) => {
        const [x, y] = point(move);
        this.#set([Math.min(x0, x), Math.min(y0, y), Math.max(x0, x), Math.max(y0, y)]);
      };
    };
    node.onpointerup = node.onpointercancel = (event) => {
      node.onpointermove = null;
      this.#end(event.type === "pointerup");
    };
  }

  start() {
    this.#set(FIRST_BOX);
  }

  /** Takes every key but Tab while a box is being drawn. */
  key(event) {
    if (!this.draft || event.key === "Tab") return false;
    if (event.key === "Enter" || event.key === "Escape") this.#end(event.key === "Enter");
    if (event.key in ARROWS) {
      const [left, top, right, bottom] = this.draft;
      const [dx, dy] = ARROWS[event.key].map((direction) => direction * STEP);
      const [x, y] = [clamp(dx, -left, 1 - right), clamp(dy, -top, 1 - bottom)];
      const resized = [left, top, clamp(right + dx, left + STEP), clamp(bottom + dy, top + STEP)];
      this.#set(event.shiftKey ? resized : [left + x, top + y, right + x, bottom + y].map((edge) => clamp(edge)));
    }
    return true;
  }

  cancel() {
    this.draft = null;
  }

  #set(box) {
    this.draft = box;
    this.#redraw();
  }

  #end(keep) {
    const box = this.draft;
    this.#set(null);
    if (keep && box && box[2] - box[0] > SMALLEST && box[3] - box[1] > SMALLEST) this.#save(box);
  }
}
