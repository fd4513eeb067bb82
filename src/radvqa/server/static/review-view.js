// How a review looks.

import { answerParts, percent } from "./answer.js";
import { $, capitalised, counted, element, text } from "./dom.js";

const STATUSES = { "needs-person": "Needs an answer", confident: "To check", accepted: "Accepted", rejected: "Rejected" };
const AUTHORS = { person: "Answered by a reviewer.", known: "From the table of known diagnoses." };
const LISTED_AROUND = 50;

export const isDecided = (pair) => ["accepted", "rejected"].includes(pair.fields.status);

function status({ status, answer }) {
  return text("span", `status ${status}`, STATUSES[status === "needs-person" && answer ? "confident" : status]);
}

function answerOf({ answer, answered_by, model_answer }) {
  if (model_answer && model_answer.text === answer) return answerParts(model_answer);
  if (answer === null) return [text("p", "verdict declined", "No answer yet")];
  return [text("p", "verdict", answer), text("p", "note", AUTHORS[answered_by])];
}

export function showPair(pair) {
  if (!pair) return $("pair").replaceChildren(text("p", "muted", "No pair has its picture yet."));
  const { fields } = pair;
  $("accept").firstChild.data = fields.answer === null ? "Answer " : "Accept ";
  $("pair").replaceChildren(
    text("div", "row apart", text("span", "note", capitalised(fields.category)), status(fields)),
    text("p", "question", fields.question),
    ...answerOf(fields),
  );
}

export function showQueue(pairs, position, goTo) {
  const decided = pairs.filter(isDecided).length;
  $("review-count").textContent = `${decided} of ${pairs.length} decided`;
  $("review-progress").value = decided / (pairs.length || 1);
  const first = Math.max(0, position - LISTED_AROUND);
  const rows = pairs.slice(first, position + LISTED_AROUND).map(({ fields }, offset) => {
    const sure = fields.status === "confident" && fields.answered_by === "model" && fields.model_answer;
    const button = element(
      "button",
      { tabIndex: -1, ariaCurrent: String(first + offset === position), onclick: () => goTo(first + offset) },
      text("span", "", fields.question),
      sure ? text("span", "status", percent(fields.model_answer.confidence)) : status(fields),
    );
    return element("li", {}, button);
  });
  $("queue").replaceChildren(...rows);
  $("queue").scrollTop = (rows[position - first - 1] ?? rows[0])?.offsetTop ?? 0;
}

export function showImageState(image, missing, drawing) {
  $("missing").hidden = !missing;
  $("missing-count").textContent = `${counted(missing, "image")} missing. Their pairs are hidden, and left out of exports.`;
  $("box-hint").textContent = drawing
    ? "Arrows move the box, Shift and arrows resize it, Enter keeps it, Esc drops it."
    : "Drag over a name to black it out in every export.";
  $("review-caption").textContent = image?.path.split(/[\\/]/).pop() ?? "";
  $("clear-boxes").disabled = !image?.blackout.length;
  $("identify").hidden = !image?.may_identify;
  $("identify").classList.toggle("warning", !image?.accepted);
  $("identify-text").textContent = image?.accepted
    ? "You have cleared this picture for export."
    : "This picture may have a name burned into it. It stays out of exports until you clear it.";
  $("accept-image-text").textContent = image?.accepted ? "Hold it back" : "Clear for export";
}
