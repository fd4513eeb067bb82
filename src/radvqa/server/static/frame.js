// A picture that fills its stage. What is drawn over it lies in layers, in the picture's own coordinates.

import { blob } from "./api.js";
import { clamp, element, text } from "./dom.js";

export async function decoded(content, alt) {
  const image = element("img", { src: URL.createObjectURL(content), alt, draggable: false });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

export const fetchPicture = async (path) => decoded(await blob("GET", path), "The image that the question is about");

/** Put `node` at a point of the picture. */
export function placed(node, [x, y]) {
  Object.assign(node.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  return node;
}

export class Frame {
  node = element("div", { className: "frame", hidden: true });
  #picture = this.addLayer();
  #mark = this.addLayer();

  constructor(stage) {
    stage.prepend(this.node);
  }

  addLayer() {
    return this.node.appendChild(text("div", "layer"));
  }

  /** Null shows no picture. */
  show(image) {
    this.node.hidden = !image;
    if (!image) return;
    this.node.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
    this.#picture.replaceChildren(image);
  }

  /** An arrow at the spot that a question is about. Its tail lies towards the middle, so it stays in view. */
  setMark(point) {
    if (!point) return this.#mark.replaceChildren();
    const arrow = element("div", { className: "arrow", role: "img", ariaLabel: "The marked spot" });
    arrow.style.rotate = `${Math.atan2(point[1] < 0.5 ? 1 : -1, point[0] < 0.5 ? 1 : -1)}rad`;
    this.#mark.replaceChildren(placed(arrow, point));
  }

  /** Where a pointer is, as fractions of the picture. */
  pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.node.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((fraction) => Number(clamp(fraction).toFixed(4)));
  }
}
