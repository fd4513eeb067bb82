// A study as whoever runs it sees it: the raters' link, the raters, and the results so far.

import { action } from "./actions.js";
import { download, json } from "./api.js";
import { $, showSection, text } from "./dom.js";
import { resultParts } from "./results.js";
import { addPage } from "./router.js";
import { deletableRow } from "./saved-list.js";

async function show(id) {
  const path = `studies/${id}`;
  const { key, questions, raters, results } = await json("GET", path);
  $("study-title").textContent = results.study;
  $("study-link").value = new URL(`?study=${id}&key=${key}`, location.href);
  $("take-part").href = `#rate/${id}`;
  const rows = raters.map(({ id: rater, name, finished, rated }) =>
    deletableRow(
      { name, path: `${path}/raters/${rater}`, loss: "their ratings", refresh: () => show(id) },
      text("span", "", name),
      text("span", "muted", finished ? "Handed in" : `${rated} of ${questions} rated`),
    ),
  );
  $("rater-list").replaceChildren(...rows);
  $("study-results").replaceChildren(...resultParts(results));
  for (const button of $("study-tables").querySelectorAll("button")) button.onclick = action(() => download(`${path}/csv/${button.value}`));
  showSection("study");
}

addPage("study/ID", { tab: "rate", show });
$("study-link").onfocus = () => $("study-link").select();
