// Set up a rating study, or pick a saved one.

import { action } from "./actions.js";
import { json } from "./api.js";
import { $, counted, element, onSubmit, showSection, text } from "./dom.js";
import { addPage, go } from "./router.js";
import { deletableRow } from "./saved-list.js";

async function show() {
  const [studies, reviews] = await Promise.all([json("GET", "studies"), json("GET", "reviews")]);
  const choices = reviews.map(({ id, name, pairs }) => {
    const box = element("input", { type: "checkbox", value: id, checked: reviews.length === 1 });
    return text("label", "check", box, `${name} (${counted(pairs, "question")})`);
  });
  $("study-reviews").replaceChildren(...(choices.length ? choices : [element("a", { href: "#review" }, "Start a review first")]));
  const rows = studies.map(({ id, name, questions, finished }) =>
    deletableRow(
      { name, path: `studies/${id}`, loss: "everyone's ratings", refresh: show },
      text("span", "", name),
      text("span", "muted", `${counted(questions, "question")}, ${counted(finished, "rater")} finished`),
      element("a", { href: `#study/${id}` }, "Link and results"),
      element("a", { href: `#rate/${id}` }, "Take part"),
    ),
  );
  $("study-list").replaceChildren(...rows);
  showSection("rate-start");
}

addPage("rate", { tab: "rate", show });

onSubmit(
  $("study-form"),
  action(async () => {
    const reviews = [...$("study-reviews").querySelectorAll(":checked")].map((box) => Number(box.value));
    if (!reviews.length) throw new Error("Tick at least one review to draw from.");
    const [seed] = crypto.getRandomValues(new Uint16Array(1));
    const { id } = await json("POST", "studies", { name: $("study-name").value, size: $("study-size").valueAsNumber, reviews, seed });
    await go(`study/${id}`);
  }),
);
