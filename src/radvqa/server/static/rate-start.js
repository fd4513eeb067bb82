// Set up a rating study, or take part in one.

import { json } from "./api.js";
import { $, counted, element, onSubmit, showSection, text } from "./dom.js";
import { savedRow } from "./saved-list.js";

export async function showStudies() {
  const [studies, reviews] = await Promise.all([json("GET", "studies"), json("GET", "reviews")]);
  $("study").replaceChildren(...studies.map(({ id, name }) => new Option(name, id)));
  if (!studies.length) $("study").append(new Option("Set one up first", ""));
  $("rater").value = sessionStorage.getItem("rater") ?? "";
  const choices = reviews.map(({ id, name, pairs }) => {
    const box = element("input", { type: "checkbox", value: id, checked: reviews.length === 1 });
    return text("label", "check", box, `${name} (${counted(pairs, "question")})`);
  });
  $("study-reviews").replaceChildren(...(choices.length ? choices : [element("a", { href: "#review" }, "Start a review first")]));
  const rows = studies.map(({ id, name, questions, finished }) =>
    savedRow({
      title: text("span", "", name),
      summary: `${counted(questions, "question")}, ${counted(finished, "rater")} finished`,
      path: `studies/${id}`,
      loss: "everyone's ratings",
      refresh: showStudies,
    }),
  );
  $("study-list").replaceChildren(...rows);
  showSection("rate-start");
}

onSubmit($("study-form"), async () => {
  const reviews = [...$("study-reviews").querySelectorAll(":checked")].map((box) => Number(box.value));
  if (!reviews.length) throw new Error("Tick at least one review to draw from.");
  const [seed] = crypto.getRandomValues(new Uint16Array(1));
  await json("POST", "studies", { name: $("study-name").value, size: $("study-size").valueAsNumber, reviews, seed });
  await showStudies();
  $("rater").focus();
});

onSubmit($("join-form"), () => {
  sessionStorage.setItem("rater", $("rater").value);
  location.hash = `rate/${$("study").value}`;
});
