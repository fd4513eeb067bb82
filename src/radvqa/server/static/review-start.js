// Start a review, from images or from a pairs file, or pick a saved one.

import { info, json, request } from "./api.js";
import { $, counted, element, onSubmit, showSection } from "./dom.js";
import { notify } from "./notice.js";
import { savedRow } from "./saved-list.js";
import { Upload } from "./upload.js";

export async function showReviews() {
  const rows = (await json("GET", "reviews")).map(({ id, name, pairs, decided }) =>
    savedRow({
      title: element("a", { href: `#review/${id}` }, name),
      summary: `${decided} of ${counted(pairs, "pair")} decided`,
      path: `reviews/${id}`,
      loss: "its pictures and decisions",
      refresh: showReviews,
    }),
  );
  $("review-list").replaceChildren(...rows);
  showSection("review-start");
}

/** One bad file does not stop the rest. Returns how many pairs or pictures were added. */
export async function sendFiles(files, path, fields = {}) {
  const problems = [];
  let added = 0;
  for (const [index, file] of files.entries()) {
    notify(`Reading file ${index + 1} of ${files.length}…`);
    const upload = new Upload(file);
    try {
      const reply = await (await upload.post(path, { name: file.name, ...fields })).json();
      added += reply.added;
      if (!reply.added) problems.push(`${file.name}: in the review already, or no pair is about it`);
    } catch ({ message }) {
      problems.push(message.startsWith(file.name) ? message : `${file.name}: ${message}`);
    }
    upload.forget();
  }
  notify(problems.length ? [`${counted(problems.length, "file")} left out:`, ...problems].join("\n") : "");
  return added;
}

$("generate-form").hidden = !info.abilities.includes("generate");
onSubmit($("generate-form"), async () => {
  const { id } = await json("POST", "reviews", { name: $("generate-name").value });
  const n = $("generate-count").valueAsNumber;
  if (await sendFiles([...$("generate-files").files], `reviews/${id}/generate`, { n })) location.hash = `review/${id}`;
  else await request("DELETE", `reviews/${id}`);
});

onSubmit($("pairs-form"), async () => {
  const [file] = $("pairs-file").files;
  const pairs = await file.text();
  if (pairs.includes("\ufffd")) throw new Error(`${file.name}: not a pairs file, which is JSON Lines in UTF-8`);
  const { id } = await json("POST", "reviews", { name: file.name, pairs });
  await sendFiles([...$("pairs-images").files], `reviews/${id}/images`);
  location.hash = `review/${id}`;
});
