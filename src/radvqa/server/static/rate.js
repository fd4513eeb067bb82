// One rater's pass through a study. Each rating is stored as it is given.

import { action, screenChanged } from "./actions.js";
import { json, request } from "./api.js";
import { $, capitalised, clamp, element, onSubmit, showSection, text } from "./dom.js";
import { fetchPicture, Frame } from "./frame.js";
import { onKeys } from "./keys.js";
import { resultParts } from "./results.js";
import { addPage } from "./router.js";

const MEASURES = Object.entries({
  relevancy: "Does the question fit the image and the category?",
  grammaticality: "Does it follow the rules of grammar?",
  fluency: "Do its words sound natural together?",
});
const RATINGS = ["Not at all", "Partly", "Fully"];

const frame = new Frame($("rate-stage"));
/** `row` is the measure that the keys rate, or null for none. */
let path, rater, items, position, picture, row;

const firstUnrated = (item) => MEASURES.findIndex(([measure]) => !(measure in item.ratings));
const isRated = (item) => firstUnrated(item) < 0;

async function show(id) {
  showSection(null); // the last study must not stay on screen if this one fails
  path = `studies/${id}`;
  const name = sessionStorage.getItem(path);
  await (name ? start(name) : askName());
}

async function askName() {
  // Looking at a sheet stores nothing, so any name serves to learn the study's.
  $("join-title").textContent = (await json("POST", `${path}/sheet`, { rater: "?" })).study;
  $("rater").value = sessionStorage.getItem(path) ?? "";
  showSection("join");
  $("rater").focus();
}

async function start(name) {
  const sheet = await json("POST", `${path}/sheet`, { rater: name });
  [rater, items] = [name, sheet.items];
  sessionStorage.setItem(path, name);
  if (sheet.finished) return showResults();
  $("rate-name").textContent = `${sheet.study} · ${rater}`;
  await goTo(items.findIndex((item) => !isRated(item)));
}

async function showResults() {
  const results = await json("POST", `${path}/results`, { rater });
  $("results-title").textContent = results.study;
  $("rater-results").replaceChildren(...resultParts(results));
  showSection("results");
  screenChanged();
}

/** The question comes on screen with its picture. Without that it cannot be rated. */
async function goTo(index) {
  const wanted = clamp(index, 0, items.length - 1);
  const fetched = await fetchPicture(`${path}/pictures/${wanted}`).catch((error) => error);
  [position, picture] = [wanted, fetched instanceof Error ? null : fetched];
  const item = items[position];
  frame.show(picture);
  frame.setMark(item.mark);
  $("no-picture").hidden = Boolean(picture);
  $("no-picture-cause").textContent = picture ? "" : capitalised(fetched.message);
  $("item").replaceChildren(text("p", "note", `Question ${position + 1} · Category: ${item.category}`), text("p", "question", item.question));
  showRatings(Math.max(0, firstUnrated(item)));
  showSection("rate");
  screenChanged();
}

function showRatings(current) {
  row = picture ? current : null;
  for (const [index, group] of [...$("measures").children].entries()) {
    group.classList.toggle("current", index === row);
    const given = items[position].ratings[MEASURES[index][0]];
    for (const [step, button] of group.querySelectorAll("button").entries()) {
      Object.assign(button, { ariaPressed: String(step + 1 === given), disabled: !picture });
    }
  }
  const rated = items.filter(isRated).length;
  $("rate-count").textContent = `${rated} of ${items.length} rated`;
  $("rate-progress").value = rated / items.length;
  $("hand-in").disabled = rated < items.length;
}

async function rate(index, rating) {
  if (index === null) return;
  const [measure] = MEASURES[index];
  const item = items[position];
  const wasRated = isRated(item);
  await request("PUT", `${path}/ratings`, { rater, position, measure, rating });
  item.ratings[measure] = rating;
  if (!isRated(item)) return showRatings(firstUnrated(item));
  if (wasRated && index + 1 < MEASURES.length) return showRatings(index + 1);
  showRatings(null);
  const open = [...items.keys()].filter((other) => !isRated(items[other]));
  if (open.length) await goTo(open.find((other) => other > position) ?? open[0]);
  else $("hand-in").focus();
}

addPage("rate/ID", { tab: "rate", show });

for (const [index, [measure, guideline]] of MEASURES.entries()) {
  const buttons = RATINGS.map((words, step) => element("button", { onclick: action(() => rate(index, step + 1)) }, `${step + 1} · ${words}`));
  const name = capitalised(measure);
  const heading = element("p", {}, element("strong", {}, `${name} `), text("span", "note", guideline));
  $("measures").append(element("div", { className: "measure", role: "group", ariaLabel: name }, heading, text("div", "row", ...buttons)));
}

const step = (by) => action(() => goTo(position + by), { anyScreen: true });
$("previous-item").onclick = step(-1);
$("next-item").onclick = step(1);
$("retry-picture").onclick = step(0);
for (const button of document.querySelectorAll(".change-rater")) button.onclick = action(askName);
$("hand-in").onclick = action(async () => {
  if (!confirm("Hand in your ratings? You will see the results, and can no longer change them.")) return;
  await request("POST", `${path}/finish`, { rater });
  await showResults();
});

onSubmit($("join-form"), action(() => start($("rater").value)));
onKeys($("rate"), (event) => {
  const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (by) action(() => showRatings(clamp((row ?? MEASURES.length) + by, 0, MEASURES.length - 1)))();
  else if (/^[123]$/.test(event.key)) action(() => rate(row, Number(event.key)))();
  else return;
  event.preventDefault();
});
