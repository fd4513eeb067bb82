// The Ask page. Whatever it says is about the picture on screen: when that changes, all of it is asked anew.

import { answerParts, labelParts } from "./answer.js";
import { blob, info } from "./api.js";
import { $, element, onFilesChosen, showSection, text } from "./dom.js";
import { decoded } from "./frame.js";
import { notify } from "./notice.js";
import { Viewer } from "./viewer.js";

const SETTLE_MILLISECONDS = 250;
const KEPT_QUESTIONS = 10;

const can = (ability) => info.abilities.includes(ability);
const viewer = new Viewer(pictureChanged);
const cards = new Map();
let settling;
let evidenceFor = null;

export const showAsk = () => showSection("ask");

/** Fill `node` with what `parts` makes of a route's reply, unless the picture has changed meanwhile. */
async function fill(node, route, fields, parts) {
  const shown = viewer.shown;
  const children = await shown.upload
    .post(route, { ...shown.fields, ...fields })
    .then(async (response) => parts(await response.json()))
    .catch((error) => [text("p", "muted", error.message)]);
  if (shown === viewer.shown) node.replaceChildren(...children);
}

function wait(node, ...kept) {
  node.replaceChildren(...kept, text("p", "muted", "Reading this picture…"));
}

function pictureChanged(isNewFile) {
  if (isNewFile) {
    cards.clear();
    $("answers").replaceChildren();
  }
  showEvidence(null);
  wait($("labels"));
  wait($("suggestions"));
  for (const [question, card] of cards) wait(card, text("p", "question", question));
  $("ask-intro").hidden = true;
  $("labels-part").hidden = !can("label");
  $("suggestions-part").hidden = !can("generate");
  $("question").disabled = $("ask-button").disabled = !can("ask");
  clearTimeout(settling);
  settling = setTimeout(describe, isNewFile ? 0 : SETTLE_MILLISECONDS);
}

async function describe() {
  // First and alone, so that the other requests find the picture already encoded.
  if (can("label")) await fill($("labels"), "label", {}, labelParts);
  if (can("generate")) fill($("suggestions"), "generate", {}, suggestions);
  for (const question of cards.keys()) answer(question);
}

function suggestions(pairs) {
  // A model that only asks gives no answer at all, and its questions stay.
  const offered = pairs.filter((pair) => !pair.answer || pair.answer.text !== null);
  if (!offered.length) return [text("p", "muted", "None for this picture.")];
  return offered.map(({ question }) =>
    element("button", { className: "chip", disabled: !can("ask"), onclick: () => ask(question) }, question),
  );
}

function ask(question) {
  cards.get(question)?.remove();
  cards.delete(question);
  const card = text("li", "card");
  wait(card, text("p", "question", question));
  cards.set(question, card);
  $("answers").prepend(card);
  for (const old of [...cards.keys()].slice(0, -KEPT_QUESTIONS)) {
    cards.get(old).remove();
    cards.delete(old);
  }
  showEvidence(null);
  return answer(question).then(() => card.scrollIntoView({ block: "nearest" }));
}

function answer(question) {
  return fill(cards.get(question), "ask", { question }, (given) => {
    const explainable = can("explain") && given.text !== null && given.source === "pixels";
    const onclick = () => showEvidence(evidenceFor?.question === question ? null : { question, button });
    const button = element("button", { className: "chip", ariaPressed: "false", onclick }, "Evidence");
    const heading = text("div", "row apart nowrap", text("p", "question", question), explainable && button);
    return [heading, ...answerParts(given)];
  });
}

async function showEvidence(wanted) {
  if (evidenceFor) evidenceFor.button.ariaPressed = "false";
  evidenceFor = wanted;
  viewer.frame.setOverlay(null);
  $("evidence-caption").textContent = "";
  if (!wanted) return;
  wanted.button.ariaPressed = "true";
  const { upload, fields } = viewer.shown;
  $("evidence-caption").textContent = "Hiding each part of the picture in turn…";
  const response = await upload.post("explain", { ...fields, question: wanted.question }).catch((error) => {
    if (wanted === evidenceFor) showEvidence(null);
    throw error;
  });
  const image = await decoded(await response.blob(), "Evidence map");
  if (wanted !== evidenceFor) return;
  viewer.frame.setOverlay(image);
  $("evidence-caption").textContent = "Colour marks what the answer rests on. It does not outline a finding.";
}

$("question").maxLength = info.max_question_characters;
$("ask-form").onsubmit = (event) => {
  event.preventDefault();
  const question = $("question").value.trim();
  $("question").value = "";
  if (question) ask(question);
};

onFilesChosen($("open-image"), $("image-file"), ([file]) => viewer.open(file));
for (const [name, title] of Object.entries(info.samples)) {
  const onclick = async () => viewer.open(new File([await blob("GET", `samples/${name}`)], title));
  $("samples").append(element("button", { className: "chip", onclick }, title));
}

$("ask").ondragover = $("ask").ondragleave = $("ask").ondrop = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("ask-stage").classList.toggle("dropping", event.type === "dragover");
  if (event.type !== "drop") return;
  const { files } = event.dataTransfer;
  viewer.open(files[0]);
  if (files.length > 1) notify(`This page takes one file at a time, and has opened ${files[0].name}.`);
};
