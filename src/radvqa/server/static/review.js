// Work through a review. Nothing shows as decided until the server has stored it.

import { action, screenChanged } from "./actions.js";
import { can, download, info, json } from "./api.js";
import { Boxes, FIRST_BOX } from "./blackout.js";
import { $, capitalised, clamp, onFilesChosen, onSubmit, showSection } from "./dom.js";
import { fetchPicture, Frame } from "./frame.js";
import { onKeys } from "./keys.js";
import { notify } from "./notice.js";
import { Editor } from "./review-editor.js";
import { generateFrom, supply } from "./review-start.js";
import { isDecided, showCard, showImageState, showQueue, showSummary } from "./review-view.js";
import { addPage } from "./router.js";

const frame = new Frame($("review-stage"));
const editor = new Editor(frame);
const boxes = new Boxes(frame, action(editBox), (point) => editor.setMark(point));
/** `card` is what is on screen: `pair`, `image`, `wrong_options` and `picture`. `changes` are those to undo. */
let path, review, pairs, card, changes;

const imageOf = (pair) => review.images[review.image_of[pair.id]];
const position = () => pairs.findIndex(({ id }) => id === card?.pair.id);
const nextUndecided = (start) => [...pairs.slice(start), ...pairs].find((pair) => !isDecided(pair));

async function show(id) {
  showSection(null); // the last review must not stay on screen if this one fails
  [path, card, changes] = [`reviews/${id}`, null, []];
  editor.reset(null);
  $("format").replaceChildren(...Object.entries(info.formats).map(([name, summary]) => new Option(capitalised(summary), name)));
  $("edit-question").maxLength = $("edit-answer").maxLength = $("typed-answer").maxLength = info.max_question_characters;
  $("add-images").hidden = !can("generate");
  await reload();
  await goTo(nextUndecided(0) ?? pairs[0]);
}

async function reload() {
  review = await json("GET", path);
  const missing = new Set(review.missing);
  pairs = review.pairs.filter(({ id }) => !missing.has(review.image_of[id]));
  showSummary(review);
}

/** The question and its picture come on screen together, or neither does. */
async function goTo(pair) {
  card = pair ? await fetchCard(pair) : null;
  showSection("review");
  frame.show(card?.picture);
  showPair();
  showImage();
  screenChanged();
}

async function fetchCard(pair) {
  const image = imageOf(pair);
  const [fresh, picture] = await Promise.all([
    json("GET", `${path}/pairs/${pair.id}`),
    image.id === card?.image.id ? card.picture : fetchPicture(`${path}/images/${image.id}`),
  ]);
  return { ...fresh, pair: Object.assign(pair, fresh.pair), image: Object.assign(image, fresh.image), picture };
}

function showPair() {
  showCard(card, action((answer) => decide("accepted", { answer })));
  editor.reset(card);
}

function showImage(chosenBox) {
  const fields = card?.image.fields;
  const text_boxes = (!info.keep_text && fields?.text_boxes) || [];
  boxes.show({ blackout: fields?.blackout, text_boxes }, chosenBox);
  showImageState(fields, text_boxes);
  showQueue(pairs, position(), imageOf, whenSaved(goTo, { anyScreen: true }));
}

/** An action that would lose or pass over what is typed. */
function whenSaved(work, options) {
  return action((...values) => {
    if (editor.unsaved) throw new Error("Save what you typed, or take it back, first.");
    return work(...values);
  }, options);
}

/** Send a change. On a clash, show how this pair stands now, beside what was typed. */
async function send(method, route, body) {
  try {
    return await json(method, `${path}/${route}`, body);
  } catch (error) {
    if (error.status !== 409) throw error;
    const typed = { adding: editor.adding, changes: editor.changes };
    const wasTyping = editor.unsaved;
    await reload();
    await goTo(pairs[position()] ?? pairs[0]);
    if (wasTyping) editor.open(typed);
    $("pair").hidden = false;
    throw Object.assign(error, { message: `Not saved: ${error.message}. This is how it stands now.` });
  }
}

async function change(table, row, body) {
  Object.assign(row, await send("PUT", `${table}/${row.id}`, { revision: row.revision, ...body }));
  changes.push({ revision: row.revision, pairId: card.pair.id });
}

async function decide(status, edits = {}) {
  await change("pairs", card.pair, { status, ...edits });
  await moveOn(nextUndecided(position() + 1));
}

async function moveOn(next) {
  // The change is stored, and must show even if the next card fails to come.
  await goTo(next ?? card.pair).catch((error) => {
    showPair();
    showImage();
    throw error;
  });
  if (!next) notify("Every pair is decided. Choose a format and download.");
}

function accept() {
  const { answer, form, options, distractors } = card.pair.fields;
  if (answer === null) return editor.unsaved ? decide("accepted", editor.changes) : $("typed-answer").focus();
  // Options that the quiz chose could change with later decisions. Those that were shown are the accepted ones.
  const chosen = form === "open" && card.wrong_options.some((option) => ![...options, ...distractors].includes(option));
  return decide("accepted", chosen ? { wrong_options: card.wrong_options } : {});
}

async function addPair() {
  const pair = await send("POST", "pairs", { image: card.image.id, ...editor.edits });
  changes.push({ revision: pair.revision, pairId: card.pair.id });
  review.image_of[pair.id] = card.image.id;
  pairs.splice(position() + 1, 0, pair);
  await moveOn(pair);
}

async function changeImage(edits, chosenBox) {
  const { accepted, blackout } = card.image.fields;
  await change("images", card.image, { accepted, blackout, ...edits });
  showImage(chosenBox);
}

async function editBox(list, index, changed) {
  const all = [...card.image.fields[list]];
  const box = changed(all[index]);
  if (box) {
    all[index ?? all.length] = box;
    // A box that was drawn is done with. The keys stay with one that is being adjusted.
    return changeImage({ [list]: all }, (index !== null || box === FIRST_BOX) && [list, index ?? all.length - 1]);
  }
  all.splice(index, 1);
  await changeImage({ [list]: all, accepted: false }); // it was cleared with that box on it
  screenChanged(); // the other boxes have new indexes
}

async function undo() {
  if (!changes.length) return notify("There is nothing to undo.");
  const { revision, pairId } = changes.at(-1);
  const pair = () => pairs.find(({ id }) => id === pairId) ?? pairs[0];
  await goTo(pair());
  const restored = await send("POST", "undo", { revision }).catch((error) => {
    if (error.status === 409) changes = []; // trying again must not reach the change before it
    throw error;
  });
  changes.pop();
  if (!restored) await reload();
  await goTo(pair());
}

async function exportReview() {
  notify("Preparing the download…");
  const headers = await download(`${path}/export/${$("format").value}`);
  notify(JSON.parse(headers.get("Radvqa-Report")).join("\n"));
}

async function addFiles(sendAll, files) {
  try {
    notify(await sendAll(path, files));
  } finally {
    await reload();
    await goTo(pairs[position()] ?? pairs[0]);
  }
}

addPage("review/ID", { tab: "review", show, unsaved: () => editor.unsaved });

const step = (by) => whenSaved(() => goTo(pairs[clamp(position() + by, 0, pairs.length - 1)]), { anyScreen: true });
$("previous-pair").onclick = step(-1);
$("next-pair").onclick = step(1);
$("accept").onclick = action(accept);
$("reject").onclick = action(() => decide("rejected"));
$("edit").onclick = action(() => editor.open());
$("add-pair").onclick = whenSaved(() => editor.open({ adding: true }));
$("undo").onclick = whenSaved(undo);
$("accept-image").onclick = action(() => changeImage({ accepted: !card.image.fields.accepted }));
$("add-box").onclick = action(() => editBox("blackout", null, () => FIRST_BOX));
$("edit-cancel").onclick = action(() => editor.reset(card));
$("edit-form").onkeydown = ({ key }) => void (key === "Escape" && $("edit-cancel").click());

onSubmit($("answer-form"), action(accept));
onSubmit($("edit-form"), action(() => (editor.adding ? addPair() : decide("accepted", editor.edits))));
onSubmit($("export-form"), whenSaved(exportReview, { anyScreen: true }));
onFilesChosen($("add-missing"), $("missing-files"), whenSaved((files) => addFiles(supply, files), { anyScreen: true }));
onFilesChosen($("add-images"), $("more-files"), whenSaved((files) => addFiles(generateFrom, files), { anyScreen: true }));
onKeys($("review"), ({ key }) => /^\S$/.test(key) && $("typed-answer").focus());
