// Names down the two sides of a picture, each with a line to its points, as in an atlas.

import { capitalised, text } from "./dom.js";
import { placed } from "./frame.js";

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

export class Names {
  #layer;
  #named = [];

  constructor(frame) {
    this.#layer = frame.addLayer();
    new ResizeObserver(() => this.#draw()).observe(this.#layer);
  }

  /** `named` are answers with `text` and `points`, each with its `kind`: "structure" or "finding". */
  show(named) {
    this.#named = named;
    this.#draw();
  }

  #draw() {
    this.#layer.replaceChildren();
    for (const side of ["left", "right"]) {
      const entries = this.#named
        .map((entry) => ({ ...entry, points: entry.points.filter(([x]) => x < 0.5 === (side === "left")) }))
        .filter(({ points }) => points.length)
        .map((entry) => ({ ...entry, y: mean(entry.points.map(([, y]) => y)) }))
        .sort((one, other) => one.y - other.y);
      const tags = entries.map(({ text: name, kind }) => text("span", `name ${side} ${kind}`, capitalised(name)));
      this.#layer.append(...tags);
      this.#spread(tags, entries);
      entries.forEach((entry, index) => this.#connect(tags[index], entry, side));
    }
  }

  /** Each tag as near to the height of its points as the others let it be. */
  #spread(tags, entries) {
    const height = this.#layer.offsetHeight;
    const rows = tags.map((tag) => tag.offsetHeight + 2);
    const tops = entries.map(({ y }, index) => Math.max(0, y * height - rows[index] / 2));
    for (let index = 1; index < tops.length; index++) tops[index] = Math.max(tops[index], tops[index - 1] + rows[index - 1]);
    for (let index = tops.length - 1; index >= 0; index--) {
      tops[index] = Math.min(tops[index], (tops[index + 1] ?? height) - rows[index]);
      tags[index].style.top = `${tops[index]}px`;
    }
  }

  #connect(tag, { points, kind }, side) {
    const [x0, y0] = [tag.offsetLeft + (side === "left" ? tag.offsetWidth : 0), tag.offsetTop + tag.offsetHeight / 2];
    for (const point of points) {
      const [dx, dy] = [x0 - point[0] * this.#layer.offsetWidth, y0 - point[1] * this.#layer.offsetHeight];
      const line = placed(text("div", `leader ${kind}`), point);
      Object.assign(line.style, { width: `${Math.hypot(dx, dy)}px`, rotate: `${Math.atan2(dy, dx)}rad` });
      this.#layer.prepend(line, placed(text("div", `dot ${kind}`), point));
    }
  }
}
