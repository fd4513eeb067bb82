// A study's scores and agreement: Tables 3 and 4 of the question-generation paper.

import { capitalised, counted, element, text } from "./dom.js";

function table(caption, headings, rows, note) {
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  const body = rows.map(([source, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, source), ...cells.map((cell) => element("td", {}, cell))),
  );
  const parts = [element("caption", {}, caption), element("thead", {}, head), element("tbody", {}, ...body)];
  return text("div", "card", element("table", {}, ...parts), text("p", "note", note));
}

export function resultParts({ raters, unfinished, sources }) {
  if (!raters.length) return [text("p", "muted", "Nobody has handed in yet.")];
  const measures = Object.keys(sources[0].scores).map(capitalised);
  const scores = table(
    "Scores out of 100",
    ["Source", ...measures, "Score"],
    sources.map((row) => [row.source, ...[...Object.values(row.scores), row.score].map((score) => score.toFixed(1))]),
    `The mean rating of ${counted(sources[0].questions, "question")} from each source, as a percentage of 3. The lowest possible is 33.3.`,
  );
  const agreement =
    raters.length < 2
      ? text("p", "muted", "Agreement needs a second rater.")
      : table(
          "Agreement between raters (F1)",
          ["Source", ...measures],
          sources.map((row) => [row.source, ...Object.values(row.agreement).map((f1) => f1.toFixed(2))]),
          "F1 for each rating that was given, averaged, then averaged over pairs of raters.",
        );
  const waiting = unfinished.length ? ` Not finished, so not counted: ${unfinished.join(", ")}.` : "";
  return [text("p", "muted", `Handed in: ${raters.join(", ")}.${waiting}`), scores, agreement];
}
