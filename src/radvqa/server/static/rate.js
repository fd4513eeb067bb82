// One rater's pass through a study. Each rating is stored as it is given.

import { blob, json, request } from "./api.js";
import { $, capitalised, element, showSection, text } from "./dom.js";
import { Frame } from "./frame.js";
import { inTurn, onKeys } from "./keys.js";
import { showResults } from "./results.js";

const MEASURES = Object.entries({
  relevancy: "Does the question fit the image and the category?",
  grammaticality: "Does it follow the rules of grammar?",
  fluency: "Do its words sound natural together?",
});
const RATINGS = ["Not at all", "Partly", "Fully"];

const frame = new Frame($("rate-stage"));
const turn = inTurn();
let path, rater, items, position, row;

const firstUnrated = (item) => MEASURES.findIndex(([measure]) => !(measure in item.ratings));
const isRated = (item) => firstUnrated(item) < 0;

export async function showStudy(id) {
  path = `studies/${id}`;
  rater = sessionStorage.getItem("rater");
  if (!rater) return location.replace("#rate");
  const sheet = await json("POST", `${path}/sheet`, { rater });
  if (sheet.finished) return showResults(await json("POST", `${path}/results`, { rater }));
  items = sheet.items;
  $("rate-name").textContent = `${sheet.study} · ${rater}`;
  showSection("rate");
  goTo(items.findIndex((item) => !isRated(item)));
}

function goTo(index) {
  position = Math.max(0, Math.min(index, items.length - 1));
  const item = items[position];
  $("item").replaceChildren(
    text("p", "note", `Question ${position + 1} · Category: ${item.category}`),
    text("p", "question", item.question),
  );
  frame.setBoxes(item.blackout);
  frame.load(`${path}/pictures/${position}`, (source) => blob("GET", source));
  showRatings(firstUnrated(item));
}

function showRatings(current) {
  row = Math.max(0, Math.min(current, MEASURES.length - 1));
  for (const [index, group] of [...$("measures").children].entries()) {
    group.classList.toggle("current", index === row);
    const given = items[position].ratings[MEASURES[index][0]];
    group.querySelectorAll("button").forEach((button, step) => (button.ariaPressed = String(step + 1 === given)));
  }
  const rated = items.filter(isRated).length;
  $("rate-count").textContent = `${rated} of ${items.length} rated`;
  $("rate-progress").value = rated / items.length;
  $("hand-in").disabled = rated < items.length;
}

async function rate(index, rating) {
  const [measure] = MEASURES[index];
  const item = items[position];
  const wasRated = isRated(item);
  await request("PUT", `${path}/ratings`, { rater, position, measure, rating });
  item.ratings[measure] = rating;
  showRatings(isRated(item) ? index + 1 : firstUnrated(item));
  if (wasRated || !isRated(item)) return;
  const next = items.findIndex((other) => !isRated(other));
  if (next < 0) $("hand-in").focus();
  else goTo(next);
}

for (const [index, [measure, guideline]] of MEASURES.entries()) {
  const buttons = RATINGS.map((words, step) =>
    element("button", { onclick: turn(() => rate(index, step + 1)) }, `${step + 1} · ${words}`),
  );
  const name = capitalised(measure);
  const heading = element("p", {}, element("strong", {}, `${name} `), text("span", "note", guideline));
  $("measures").append(element("div", { className: "measure", role: "group", ariaLabel: name }, heading, text("div", "row", ...buttons)));
}

$("previous-item").onclick = turn(() => goTo(position - 1));
$("next-item").onclick = turn(() => goTo(position + 1));
$("hand-in").onclick = turn(async () => {
  if (!confirm("Hand in your ratings? You will see the results, and can no longer change them.")) return;
  await request("POST", `${path}/finish`, { rater });
  showResults(await json("POST", `${path}/results`, { rater }));
});

onKeys($("rate"), ({ key, repeat }) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (step) return turn(() => showRatings(row + step))();
  return /^[123]$/.test(key) && !repeat && turn(() => rate(row, Number(key)))();
});
