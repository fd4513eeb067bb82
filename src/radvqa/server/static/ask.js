// The Ask page. Whatever it says is about the picture on screen: when that changes, all of it is asked anew.

import { answerParts, labelParts } from "./answer.js";
import { blob, can, info } from "./api.js";
import { Overlay } from "./ask-overlay.js";
import { $, capitalised, element, onFilesChosen, onSubmit, showSection, text } from "./dom.js";
import { attempt, notify } from "./notice.js";
import { addPage } from "./router.js";
import { droppedFiles } from "./series.js";
import { Viewer } from "./viewer.js";

const SETTLE_MILLISECONDS = 250;
const KEPT_QUESTIONS = 10;
const ABOUT_A_POINT = "What is this structure?";

const viewer = new Viewer(pictureChanged);
const overlay = new Overlay(viewer.frame);
/** Each as `{ question, at, card }`, oldest first. */
let asked = [];
let settling;

const chip = (words, work, more = {}) => element("button", { className: "chip", onclick: () => attempt(work), ...more }, words);
const waiting = () => text("p", "muted", "Reading this picture…");

function show() {
  const open = (name, title) => blob("GET", `samples/${name}`).then((content) => viewer.open([new File([content], title)]));
  const samples = Object.entries(info.samples).map(([name, title]) => chip(title, () => open(name, title)));
  $("samples").replaceChildren(...(samples.length ? [text("span", "muted", "or try"), ...samples] : []));
  $("question").maxLength = info.max_question_characters;
  for (const node of $("ask").querySelectorAll("[data-needs]")) node.hidden = !can(node.dataset.needs);
  viewer.frame.node.classList.toggle("pointable", can("point"));
  showSection("ask");
}

/** A route's reply about the picture on screen, or null if that has changed meanwhile. */
async function reply(route, fields) {
  const { shown } = viewer;
  try {
    const body = await (await shown.upload.post(route, { ...shown.fields, ...fields })).json();
    return shown === viewer.shown ? body : null;
  } catch (error) {
    if (shown === viewer.shown) throw error;
    return null;
  }
}

function keepQuestions(wanted) {
  asked = asked.filter(wanted).slice(-KEPT_QUESTIONS);
  $("answers").replaceChildren(...asked.map(({ card }) => card).reverse());
}

function pictureChanged(isNewSeries) {
  keepQuestions(({ at }) => !isNewSeries && !at);
  $("ask-intro").hidden = true;
  $("ask-help").open = false;
  $("labels-part").hidden = !can("label");
  $("suggestions-part").hidden = !can("generate");
  $("question").disabled = $("ask-button").disabled = !can("ask");
  blankOut(waiting);
  clearTimeout(settling);
  // Nobody asked for this, so it must not clear a notice.
  settling = setTimeout(describe, isNewSeries ? 0 : SETTLE_MILLISECONDS);
}

function blankOut(standIn) {
  overlay.clear();
  overlay.showNames([]);
  $("labels").replaceChildren(standIn());
  $("in-view").replaceChildren();
  $("suggestions").replaceChildren(standIn());
  for (const { question, card } of asked) card.replaceChildren(text("p", "question", question), standIn());
}

async function describe() {
  try {
    // First and alone, so that the other requests find the picture already encoded.
    if (can("label")) showLabels(await reply("label"));
    await Promise.all([can("generate") && reply("generate").then(showSuggestions), ...asked.map(answer)]);
  } catch (error) {
    blankOut(() => text("p", "muted row", "Not read yet.", chip("Try again", describe)));
    notify(error.message, { error: true });
  }
}

function showLabels(labels) {
  if (!labels) return;
  const { structures, findings, ...facts } = labels;
  $("labels").replaceChildren(...labelParts(facts));
  const named = Object.entries({ finding: findings, structure: structures }).flatMap(([kind, answers]) =>
    answers.map((one) => ({ ...one, kind })),
  );
  overlay.showNames(named);
  const chips = named.map((one) => toggle(capitalised(one.text), (button) => overlay.showPlace(button, one), one.kind));
  $("in-view").replaceChildren(...chips);
}

function showSuggestions(pairs) {
  if (!pairs) return;
  // A model that only asks gives no answer at all, and its questions stay.
  const offered = pairs.filter((pair) => !pair.answer || pair.answer.text !== null);
  // Until one is clicked, a spotter looks like any other.
  const distinct = offered.filter((pair) => !pair.mark || pair === offered.find(({ mark }) => mark));
  const chips = distinct.map(({ question, mark }) => chip(question, () => ask(question, mark), { disabled: !can("ask") }));
  $("suggestions").replaceChildren(...(chips.length ? chips : [text("p", "muted", "None for this picture.")]));
}

/** A button that draws something on the picture, or takes it away again. */
function toggle(words, draw, kind = "") {
  const work = () => {
    if (button.ariaPressed === "true") return overlay.clear();
    $("ask-stage").scrollIntoView({ block: "nearest" }); // on a phone it is above the screen by now
    return draw(button);
  };
  const button = chip(words, work, { className: `chip ${kind}`, ariaPressed: "false" });
  return button;
}

async function ask(question, at = null) {
  const entry = { question, at, card: text("li", "card", text("p", "question", question), waiting()) };
  asked.push(entry);
  keepQuestions((other) => other === entry || other.question !== question || String(other.at) !== String(at));
  overlay.clear();
  try {
    const showPlace = await answer(entry);
    if (entry === asked.at(-1)) showPlace?.();
    // Where the two do not fit together, the picture wins: its caption gives the answer too.
    for (const node of [entry.card, showPlace && $("ask-stage")]) node?.scrollIntoView({ block: "nearest" });
  } catch (error) {
    keepQuestions((other) => other !== entry);
    throw error;
  }
}

/** Fills the card. Returns a function that draws the answer's place, if it has one. */
async function answer({ question, at, card }) {
  const given = await reply("ask", { question, at });
  if (!given) return null;
  const { upload, fields } = viewer.shown;
  const answered = given.text !== null;
  const showPlace = at || (answered && given.points.length) ? () => overlay.showPlace(button, given, at) : null;
  const fetchMap = async () => (await upload.post("explain", { ...fields, question })).blob();
  const explainable = can("explain") && answered && given.source === "pixels";
  const button = showPlace
    ? toggle("Show", showPlace)
    : explainable && toggle("Evidence", () => overlay.showEvidence(button, fetchMap));
  card.replaceChildren(text("div", "row apart nowrap", text("p", "question", question), button), ...answerParts(given, info.calibrated));
  return showPlace;
}

addPage("ask", { tab: "ask", show });

onSubmit($("ask-form"), async () => {
  const typed = $("question").value;
  const answered = typed.trim() && (await attempt(() => ask(typed.trim())));
  if (answered && $("question").value === typed) $("question").value = "";
});
viewer.frame.node.onclick = (event) => void (can("point") && attempt(() => ask(ABOUT_A_POINT, viewer.frame.pointAt(event))));

onFilesChosen($("open-image"), $("image-file"), (files) => attempt(() => viewer.open(files)));
onFilesChosen($("open-folder"), $("image-folder"), (files) => attempt(() => viewer.open(files)));
$("ask").ondragover = $("ask").ondragleave = $("ask").ondrop = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("ask-stage").classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") attempt(async () => viewer.open(await droppedFiles(event.dataTransfer)));
};
