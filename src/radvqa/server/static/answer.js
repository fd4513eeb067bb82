// How answers and labels look.

import { capitalised, element, text } from "./dom.js";

export function percent(confidence) {
  if (confidence > 0.99) return ">99%";
  return confidence < 0.01 ? "<1%" : `${Math.round(100 * confidence)}%`;
}

function candidate({ text: words, confidence }, given = false) {
  return text(
    "div",
    given ? "candidate given" : "candidate",
    text("span", given ? "verdict" : "", words),
    element("progress", { value: confidence, ariaHidden: "true" }),
    text("span", "", percent(confidence)),
  );
}

export function answerParts(answer, calibrated = true) {
  if (!calibrated && answer.text !== null) {
    return [text("p", "verdict", answer.text), text("p", "note", "This model always answers, and cannot say how sure it is.")];
  }
  const best = { text: answer.text ?? answer.guess, confidence: answer.confidence };
  const others = answer.alternatives.slice(0, 2).map((other) => candidate(other));
  if (answer.text !== null) {
    const header = answer.source === "header" ? [text("p", "note", "Using the file's header.")] : [];
    return [candidate(best, true), ...others, ...header];
  }
  const declined = [text("p", "verdict declined", "No answer"), text("p", "reason", answer.reason)];
  if (answer.cause !== "unsure") return declined;
  return [...declined, text("p", "note", "Leading guesses, too unsure to rely on:"), candidate(best), ...others];
}

function label(fact, answer) {
  const unsure = answer.cause === "unsure";
  const declined = unsure ? `Unsure: ${answer.guess}?` : answer.reason?.split(":")[0];
  return element(
    "div",
    {},
    element("dt", {}, capitalised(fact.replace("_", " ")), (answer.text || unsure) && text("span", "", percent(answer.confidence))),
    answer.text ? text("dd", "", answer.text) : element("dd", { className: "muted", title: answer.reason }, declined),
  );
}

export function labelParts(labels) {
  if (labels.modality.cause === "not-radiology") return [text("p", "reason", labels.modality.reason)];
  return Object.entries(labels).flatMap(([fact, answer]) => (answer ? [label(fact, answer)] : []));
}
