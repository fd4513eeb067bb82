// A picture that fills its stage, with black-out boxes and an overlay in the picture's own coordinates.

import { element, text } from "./dom.js";

export async function decoded(blob, alt) {
  const image = element("img", { src: URL.createObjectURL(blob), alt, draggable: false });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

export class Frame {
  node = element("div", { className: "frame", hidden: true });
  #boxes = text("div", "boxes");
  #overlay = null;
  #source = null;

  constructor(stage) {
    stage.prepend(this.node);
  }

  show(image) {
    this.node.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
    this.node.replaceChildren(image, this.#boxes);
    this.node.hidden = false;
  }

  /** Hides the old picture at once, so that it never stands beside the next one's question. */
  async load(source, fetchBlob) {
    if (source === this.#source) return;
    this.#source = source;
    this.node.hidden = true;
    if (source === null) return;
    try {
      const image = await decoded(await fetchBlob(source), "The image that the question is about");
      if (source === this.#source) this.show(image);
    } catch (error) {
      this.#source = null;
      throw error;
    }
  }

  setOverlay(image) {
    this.#overlay?.remove();
    this.#overlay = image;
    if (image) this.#boxes.before(image);
  }

  setBoxes(boxes) {
    this.#boxes.replaceChildren(
      ...boxes.map(([left, top, right, bottom]) => {
        const box = text("div", "box");
        box.style.inset = [top, 1 - right, 1 - bottom, left].map((edge) => `${100 * edge}%`).join(" ");
        return box;
      }),
    );
  }
}
