// Work through a review. Nothing shows as decided until the server has stored it.

import { blob, info, json, request } from "./api.js";
import { BoxDrawer } from "./blackout.js";
import { $, capitalised, element, onFilesChosen, onSubmit, showSection } from "./dom.js";
import { Frame } from "./frame.js";
import { inTurn, onKeys } from "./keys.js";
import { notify } from "./notice.js";
import { sendFiles } from "./review-start.js";
import { isDecided, showImageState, showPair, showQueue } from "./review-view.js";

const frame = new Frame($("review-stage"));
const turn = inTurn();
const drawer = new BoxDrawer(frame.node, showImage, turn((box) => changeImage({ blackout: [...image().fields.blackout, box] })));
let path, review, pairs, position, changes;

const pair = () => pairs[position];
const image = () => review.images[review.image_of[pair()?.id]];

export async function showReview(id) {
  path = `reviews/${id}`;
  changes = [];
  await reload();
  showSection("review");
  goTo(nextUndecided(0) ?? 0);
}

async function reload() {
  review = await json("GET", path);
  const missing = new Set(review.missing);
  pairs = review.pairs.filter(({ id }) => !missing.has(review.image_of[id]));
  $("review-name").textContent = review.name;
}

function nextUndecided(start) {
  const open = pairs.flatMap((candidate, index) => (isDecided(candidate) ? [] : [index]));
  return open.find((index) => index >= start) ?? open[0];
}

function goTo(index) {
  position = Math.max(0, Math.min(index, pairs.length - 1));
  drawer.cancel();
  setEditing(false);
  showPair(pair());
  showQueue(pairs, position, turn(goTo));
  showImage();
  for (const id of ["accept", "edit", "reject", "add-box"]) $(id).disabled = !pair();
  frame.load(pair() ? `${path}/images/${image().id}` : null, (source) => blob("GET", source));
}

function showImage() {
  const fields = image()?.fields;
  frame.setBoxes([...(fields?.blackout ?? []), drawer.draft].filter(Boolean));
  showImageState(fields, review.missing.length, drawer.draft);
}

function setEditing(editing) {
  const wasEditing = !$("edit-form").hidden;
  $("edit-form").hidden = !editing;
  $("pair").hidden = $("decisions").hidden = editing;
  if (wasEditing && !editing) $("pair").focus();
}

function edit() {
  setEditing(true);
  $("edit-question").value = pair().fields.question;
  $("edit-answer").value = pair().fields.answer ?? "";
  $("edit-answer").focus();
  $("edit-answer").select();
}

/** Send a change to `row`, and take over what the server stored. */
async function store(row, method, route, body) {
  try {
    Object.assign(row, await json(method, `${path}/${route}`, { revision: row.revision, ...body }));
  } catch (error) {
    if (error.status !== 409) throw error;
    await reload();
    goTo(position);
    throw new Error(`Not saved: ${error.message}. This is how it stands now.`);
  }
}

async function change(table, row, body) {
  await store(row, "PUT", `${table}/${row.id}`, body);
  changes.push({ table, revision: row.revision, pairId: pair().id });
  notify("");
}

async function decide(status, edits = {}) {
  await change("pairs", pair(), { status, ...edits });
  const next = nextUndecided(position + 1);
  goTo(next ?? position);
  if (next === undefined) notify("Every pair is decided. Choose a format and download.");
}

async function changeImage(edits) {
  const { accepted, blackout } = image().fields;
  await change("images", image(), { accepted, blackout, ...edits });
  showImage();
}

async function undo() {
  if (!changes.length) return notify("There is nothing to undo.");
  const { table, revision, pairId } = changes.pop();
  goTo(pairs.findIndex(({ id }) => id === pairId));
  await store(table === "pairs" ? pair() : image(), "POST", "undo", { revision });
  notify("");
  goTo(position);
}

async function download() {
  const response = await request("GET", `${path}/export/${$("format").value}`);
  const [, name] = response.headers.get("Content-Disposition").split('"');
  const link = element("a", { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
  notify(JSON.parse(response.headers.get("Radvqa-Report")).join("\n"));
}

$("accept").onclick = turn(() => (pair().fields.answer === null ? edit() : decide("accepted")));
$("reject").onclick = turn(() => decide("rejected"));
$("edit").onclick = turn(edit);
$("undo").onclick = turn(undo);
$("previous-pair").onclick = turn(() => goTo(position - 1));
$("next-pair").onclick = turn(() => goTo(position + 1));
$("accept-image").onclick = turn(() => changeImage({ accepted: !image().fields.accepted }));
$("clear-boxes").onclick = turn(() => changeImage({ blackout: [], accepted: false }));
$("add-box").onclick = turn(() => drawer.start());
$("edit-cancel").onclick = () => setEditing(false);
$("edit-form").onkeydown = (event) => {
  if (event.key === "Escape") setEditing(false);
};
$("edit-question").maxLength = $("edit-answer").maxLength = info.max_question_characters;
$("format").append(...Object.entries(info.formats).map(([name, summary]) => new Option(capitalised(summary), name)));

onKeys($("review"), (event) => drawer.key(event));
onSubmit($("export-form"), turn(download));
onSubmit($("edit-form"), turn(() => decide("accepted", { question: $("edit-question").value, answer: $("edit-answer").value })));
onFilesChosen($("add-missing"), $("missing-files"), turn(async (files) => {
  await sendFiles(files, `${path}/images`);
  await reload();
  goTo(nextUndecided(0) ?? 0);
}));
