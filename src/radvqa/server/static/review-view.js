// How a review looks.

import { answerParts, percent } from "./answer.js";
import { $, capitalised, counted, element, text } from "./dom.js";

const STATUSES = { "needs-person": "Needs an answer", confident: "To check", accepted: "Accepted", rejected: "Rejected" };
const AUTHORS = { person: "Answered by a reviewer.", known: "From the table of known diagnoses." };
const LISTED_AROUND = 50;

export const isDecided = (pair) => ["accepted", "rejected"].includes(pair.fields.status);

const fileName = (image) => image.path.split(/[\\/]/).pop();
const isHeldBack = (image) => image.may_identify && !image.accepted;
const note = (heading, words) => words && text("p", "note", element("strong", {}, `${heading}: `), words);

function status({ status, answer }) {
  return text("span", `status ${status}`, STATUSES[status === "needs-person" && answer ? "confident" : status]);
}

function answerOf({ answer, answered_by, model_answer }) {
  if (model_answer && model_answer.text === answer) return answerParts(model_answer);
  if (answer === null) return [text("p", "verdict declined", "No answer yet")];
  return [text("p", "verdict", answer), text("p", "note", AUTHORS[answered_by])];
}

/** `answerWith` gets the text of a button for yes, no or one of a choice's options. */
export function showCard(card, answerWith) {
  for (const button of $("review").querySelectorAll("[data-needs-card]")) button.disabled = !card;
  const fields = card?.pair.fields;
  const choices = { "yes/no": ["yes", "no"], choice: fields?.options }[fields?.form] ?? [];
  $("choices").replaceChildren(...choices.map((words) => element("button", { onclick: () => answerWith(words) }, capitalised(words))));
  if (!card) return $("pair").replaceChildren(text("p", "muted", "No pair has its picture yet."));
  const wrong = card.wrong_options.join(" · ") || "none, so the answer is typed";
  const parts = [
    text("div", "row apart", text("span", "note", capitalised(fields.category)), status(fields)),
    note("History", fields.history),
    text("p", "question", fields.question),
    ...answerOf(fields),
    note("Wrong options", fields.form === "open" && fields.answer !== null && wrong),
    note("Explanation", fields.explanation),
  ];
  $("pair").replaceChildren(...parts.filter(Boolean));
}

/** `imageOf` gives a pair's image, and `goTo` gets the pair that was clicked. */
export function showQueue(pairs, position, imageOf, goTo) {
  const decided = pairs.filter(isDecided).length;
  $("review-count").textContent = `${decided} of ${pairs.length} decided`;
  $("review-progress").value = decided / (pairs.length || 1);
  const first = Math.max(0, position - LISTED_AROUND);
  const rows = pairs.slice(first, position + LISTED_AROUND).map((pair, offset) => {
    const [{ fields }, image] = [pair, imageOf(pair).fields];
    const sure = fields.status === "confident" && fields.answered_by === "model" && fields.model_answer;
    const button = element(
      "button",
      { tabIndex: -1, ariaCurrent: String(first + offset === position), onclick: () => goTo(pair) },
      text("span", "asked", fields.question),
      sure ? text("span", "status", percent(fields.model_answer.confidence)) : status(fields),
      element("span", { className: "file", title: image.path }, fileName(image)),
      isHeldBack(image) && text("span", "flag", "Flagged"),
    );
    return element("li", {}, button);
  });
  $("queue").replaceChildren(...rows);
  $("queue").scrollTop = (rows[position - first - 1] ?? rows[0])?.offsetTop ?? 0;
}

export function showSummary({ name, carried, missing, images }) {
  $("review-name").textContent = name;
  $("carried").hidden = !carried;
  $("carried").textContent = `${counted(carried, "decision")} came from earlier reviews of these pictures.`;
  const names = missing.slice(0, 3).map((id) => fileName(images[id].fields)).join(", ") + (missing.length > 3 ? ", …" : "");
  $("missing").hidden = !missing.length;
  $("missing-count").textContent = `${counted(missing.length, "image")} missing (${names}). Their pairs are hidden, and left out of exports.`;
}

/** `textBoxes` are those of the image's that exports paint. */
export function showImageState(image, textBoxes) {
  const found = textBoxes.length ? `${counted(textBoxes.length, "line")} of text found, and blacked out in every export. ` : "";
  const any = textBoxes.length || image?.blackout.length;
  $("box-hint").textContent = any ? `${found}Pick a box to look under it, move it or remove it.` : "Put a box over a name to black it out in every export.";
  $("review-caption").textContent = image ? fileName(image) : "";
  $("identify").hidden = !image?.may_identify;
  $("identify").classList.toggle("warning", !image?.accepted);
  $("identify-text").textContent = image?.accepted
    ? "You have cleared this picture for export."
    : "This picture may identify someone. It stays out of exports and rating studies until you clear it.";
  $("accept-image-text").textContent = image?.accepted ? "Hold it back" : "Clear for export";
}
