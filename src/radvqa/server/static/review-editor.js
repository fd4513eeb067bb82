// What a reviewer types: the answer at a card that has none, or a whole pair in the editor.

import { $, clamp } from "./dom.js";
import { arrowStep } from "./keys.js";

const TEXTS = ["question", "answer", "wrong_options", "history", "explanation"];
const YES_OR_NO = /^\s*(yes|no)\W*$/i;

const field = (name) => $(`edit-${name.replace("_", "-")}`);

export class Editor {
  /** Whether the editor holds a new pair, and not the one on the card. */
  adding = false;
  #frame;
  #card = null;
  #before = null;
  #mark = null;

  constructor(frame) {
    this.#frame = frame;
    $("edit-form").oninput = () => this.#show();
    $("edit-mark").onclick = () => this.setMark(this.#mark ? null : [0.5, 0.5]);
    $("edit-mark").onkeydown = (event) => {
      const step = this.#mark && arrowStep(event);
      if (!step) return;
      event.preventDefault();
      this.setMark(this.#mark.map((fraction, axis) => clamp(fraction + step[axis])));
    };
    $("typed-answer").onkeydown = ({ key, target }) => void (key === "Escape" && target.blur());
  }

  get isOpen() {
    return this.#before !== null;
  }

  /** What has been typed and not saved, by field. */
  get changes() {
    if (!this.isOpen) return $("typed-answer").value.trim() ? { answer: $("typed-answer").value } : {};
    const now = { ...Object.fromEntries(TEXTS.map((name) => [name, field(name).value])), mark: this.#mark };
    return Object.fromEntries(Object.entries(now).filter(([name, value]) => String(value) !== String(this.#before[name])));
  }

  get unsaved() {
    return Object.keys(this.changes).length > 0;
  }

  /** The pair as the editor shows it, for the server. */
  get edits() {
    const { question, answer, history, explanation } = Object.fromEntries(TEXTS.map((name) => [name, field(name).value]));
    const wrong = field("wrong_options").value.split("\n").map((line) => line.trim());
    const offered = wrong.filter((option) => option && option.toLowerCase() !== answer.trim().toLowerCase());
    // An empty list that nobody emptied leaves the choice of options to the quiz.
    const setsOptions = !$("wrong-options-field").hidden && (offered.length || "wrong_options" in this.changes);
    return { question, answer, history, explanation, mark: this.#mark ?? [], ...(setsOptions && { wrong_options: offered }) };
  }

  /** Show another card, or none, with the editor closed. */
  reset(card) {
    [this.#card, this.#before, this.adding] = [card, null, false];
    this.#mark = card?.pair.fields.mark ?? null;
    $("typed-answer").value = "";
    this.#show();
    // Typing must not reach the shortcuts. On a phone, though, this would raise the keyboard at every card.
    if (!$("answer-form").hidden && matchMedia("(pointer: fine)").matches) $("typed-answer").focus({ preventScroll: true });
    else $("pair").focus({ preventScroll: true });
  }

  /** `changes` are laid over the card's pair, or over an empty one when `adding`. */
  open({ adding = false, changes = this.changes } = {}) {
    const { fields } = this.#card.pair;
    const wrong = fields.form === "yes/no" ? [] : this.#card.wrong_options;
    const from = adding ? { history: fields.history } : { ...fields, wrong_options: wrong.join("\n") };
    for (const name of TEXTS) field(name).value = from[name] ?? "";
    this.#before = { ...Object.fromEntries(TEXTS.map((name) => [name, field(name).value])), mark: from.mark ?? null };
    for (const name of TEXTS) field(name).value = changes[name] ?? field(name).value;
    [this.adding, this.#mark] = [adding, "mark" in changes ? changes.mark : this.#before.mark];
    this.#show();
    field(adding ? "question" : "answer").focus();
    field(adding ? "question" : "answer").select();
  }

  setMark(point) {
    if (!this.isOpen) return;
    this.#mark = point;
    this.#show();
  }

  #show() {
    const fields = this.#card?.pair.fields;
    $("edit-form").hidden = !this.isOpen;
    $("pair").hidden = $("deciding").hidden = this.isOpen;
    $("answer-form").hidden = fields?.answer !== null;
    const namesItsOptions = fields?.form === "choice" && !this.adding && !("question" in this.changes);
    $("wrong-options-field").hidden = namesItsOptions || YES_OR_NO.test(field("answer").value);
    $("edit-mark").textContent = this.#mark ? "Remove the mark" : "Add a mark";
    this.#frame.setMark(this.#mark);
  }
}
