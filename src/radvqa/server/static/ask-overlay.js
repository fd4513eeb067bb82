// What the Ask page draws over its picture: the names of what is in it, and one answer's points or evidence.

import { $, capitalised, text } from "./dom.js";
import { decoded, placed } from "./frame.js";
import { Names } from "./names.js";

export class Overlay {
  #frame;
  #layer;
  #names;
  #named = [];
  #pressed = null;

  constructor(frame) {
    this.#frame = frame;
    this.#layer = frame.addLayer();
    this.#names = new Names(frame);
    $("show-names").onchange = () => this.showNames(this.#named);
  }

  showNames(named) {
    this.#named = named;
    $("names-control").hidden = !named.length;
    this.#names.show($("show-names").checked ? named : []);
  }

  /** Take away whatever answer is drawn. `button` stands for the next one. */
  clear(button = null) {
    if (this.#pressed) this.#pressed.ariaPressed = "false";
    if (button) button.ariaPressed = "true";
    this.#pressed = button;
    this.#layer.replaceChildren();
    this.#frame.setMark(null);
    $("answer-caption").textContent = "";
  }

  /** `at` is the spot that was asked about, if any. */
  showPlace(button, answer, at) {
    this.clear(button);
    this.#frame.setMark(at);
    if (!at) this.#layer.append(...answer.points.map((point) => placed(text("div", "ring"), point)));
    $("answer-caption").textContent = capitalised(answer.text ?? answer.reason);
  }

  async showEvidence(button, fetchMap) {
    this.clear(button);
    $("answer-caption").textContent = "Hiding each part of the picture in turn…";
    try {
      const image = await decoded(await fetchMap(), "Evidence map");
      if (button !== this.#pressed) return;
      this.#layer.replaceChildren(image);
      $("answer-caption").textContent = "Colour marks what the answer rests on. It does not outline a finding.";
    } catch (error) {
      if (button !== this.#pressed) return;
      this.clear();
      throw error;
    }
  }
}
