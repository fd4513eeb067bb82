const cards = JSON.parse($("questions").textContent);
const storageKey = `radvqa-quiz-${$("questions").dataset.key}`;
// `turns` holds each card's number and its options in order, then what was `given` and whether it was `right`.
let turns, index;

function shuffled(items) {
  return items.map((item) => [Math.random(), item]).sort((a, b) => a[0] - b[0]).map(([, item]) => item);
}

// Among the places that a case draws, its cards that could give the diagnosis away take the last.
function drawOrder(numbers) {
  const order = shuffled(numbers), queues = {};
  for (const number of [...order].sort((a, b) => cards[a].follows - cards[b].follows)) {
    (queues[cards[number].case] ??= []).push(number);
  }
  return order.map((number) => queues[cards[number].case].shift());
}

function start(numbers) {
  index = 0;
  turns = drawOrder(numbers).map((number) => {
    const { options, shuffle } = cards[number];
    return { number, options: shuffle ? shuffled(options) : options };
  });
  showTurn();
}

// A browser may refuse storage to a local file, or drop it. The tab's history still carries a round over a reload.
function withStorage(action) {
  try { return action(localStorage); } catch { return null; }
}

function save() {
  window.history.replaceState({ storageKey, turns, index }, "");
  withStorage((storage) => storage.setItem(storageKey, JSON.stringify({ turns, index })));
}

function showTurn() {
  const turn = turns[index];
  Object.assign($("progress"), { max: turns.length, value: index });
  $("asking").hidden = !turn;
  $("finished").hidden = !!turn;
  $("count").textContent = turn ? `Question ${index + 1} of ${turns.length}` : "";
  scrollTo(0, 0);
  if (!turn) return showScore();
  const card = cards[turn.number];
  showPictures(card.pictures);
  $("history").textContent = card.history;
  $("question").textContent = card.question;
  $("question").focus({ preventScroll: true });
  showAnswer();
}

function showAnswer() {
  const turn = turns[index], card = cards[turn.number];
  const answered = "given" in turn, typed = !turn.options.length;
  const labels = typed ? ["Show the answer"] : turn.options;
  $("options").replaceChildren(...labels.map((label) => element("button", {
    disabled: answered,
    className: !answered || typed ? "" : label === card.answer ? "right" : label === turn.given ? "wrong" : "",
    onclick() {
      Object.assign(turn, { given: label, right: !typed && label === card.answer });
      showAnswer();
    },
  }, label)));
  const verdict = turn.right ? "Right." : `${typed ? "" : "Not quite. "}The answer is: ${card.answer}`;
  $("verdict").textContent = answered ? verdict : "";
  $("explanation").textContent = answered ? card.explanation : "";
  $("caveat").textContent = answered ? card.caveat : "";
  $("next").hidden = !answered || typed;
  $("had-it").hidden = $("missed-it").hidden = !answered || !typed;
  if (answered) {
    $(typed ? "feedback" : "next").focus({ preventScroll: true });
    $("feedback").scrollIntoView({ block: "nearest" });
  }
  save();
}

function showScore() {
  const tally = (some) => `${some.filter((turn) => turn.right).length} of ${some.length}`;
  $("score").textContent = `${tally(turns)} right`;
  for (const field of ["topic", "part"]) {
    const of = (turn) => cards[turn.number][field];
    const names = [...new Set(turns.map(of))].filter(Boolean).sort();
    $(`${field}s`).parentElement.hidden = !names.length;
    $(`${field}s`).replaceChildren(...names.map((name) => element(
      "tr", {}, element("td", {}, name), element("td", {}, tally(turns.filter((turn) => of(turn) === name))),
    )));
  }
  $("missed").hidden = turns.every((turn) => turn.right);
  $("next").hidden = $("had-it").hidden = $("missed-it").hidden = true;
  $("score").focus();
  save();
}

function advance(right = turns[index].right) {
  turns[index++].right = right;
  showTurn();
}

// The second half of a double click, or a held key, would act on what the first half brought up.
for (const type of ["click", "keydown"]) {
  addEventListener(type, (event) => {
    const repeated = event.detail > 1 || (event.repeat && ["Enter", " "].includes(event.key));
    if (repeated && !event.target.closest("#tools")) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, { capture: true });
}

$("next").onclick = () => advance();
$("had-it").onclick = () => advance(true);
$("missed-it").onclick = () => advance(false);
$("missed").onclick = () => start(turns.filter((turn) => !turn.right).map((turn) => turn.number));
$("restart").onclick = () => start([...cards.keys()]);

const inTab = window.history.state?.storageKey === storageKey ? window.history.state : null;
({ turns, index } = inTab ?? withStorage((storage) => JSON.parse(storage.getItem(storageKey))) ?? {});
if (turns) showTurn();
else start([...cards.keys()]);
