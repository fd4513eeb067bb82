// Start a review, from images or from a pairs file, or pick a saved one.

import { action } from "./actions.js";
import { can, json, request } from "./api.js";
import { $, counted, element, onSubmit, showSection, text } from "./dom.js";
import { notify } from "./notice.js";
import { addPage, go } from "./router.js";
import { deletableRow } from "./saved-list.js";
import { forEachUpload, Upload } from "./upload.js";

async function show() {
  const rows = (await json("GET", "reviews")).map(({ id, name, pairs, decided }) =>
    deletableRow(
      { name, path: `reviews/${id}`, loss: "its pictures and decisions", refresh: show },
      element("a", { href: `#review/${id}` }, name),
      text("span", "muted", `${decided} of ${counted(pairs, "pair")} decided`),
    ),
  );
  $("review-list").replaceChildren(...rows);
  $("generate-form").hidden = !can("generate");
  showSection("review-start");
}

/** Returns a notice of the files that were left out, or "". */
function sendFiles(route, files, fields, whyNot) {
  return forEachUpload(
    files.map((file) => new Upload(file)),
    async (upload) => {
      const response = await upload.post(route, { name: upload.file.name, ...fields }).finally(() => upload.forget());
      if (!(await response.json()).added) throw new Error(whyNot);
    },
  );
}

export const supply = (path, files) => sendFiles(`${path}/images`, files, {}, "in the review already, or no pair is about it");

export function generateFrom(path, files) {
  const fields = { n: $("generate-count").valueAsNumber, level: $("generate-level").value || null };
  return sendFiles(`${path}/generate`, files, fields, "in the review already");
}

addPage("review", { tab: "review", show });

onSubmit(
  $("generate-form"),
  action(async () => {
    const { id } = await json("POST", "reviews", { name: $("generate-name").value });
    const leftOut = await generateFrom(`reviews/${id}`, [...$("generate-files").files]).catch((error) => {
      // The address then leads to the review, where the rest can be added.
      history.pushState(null, "", `#review/${id}`);
      throw new Error(`${error.message} When it is, reload this page and press “Add images”.`);
    });
    if ((await json("GET", `reviews/${id}`)).pairs.length) await go(`review/${id}`);
    else await request("DELETE", `reviews/${id}`);
    notify(leftOut);
  }),
);

onSubmit(
  $("pairs-form"),
  action(async () => {
    const [file] = $("pairs-file").files;
    const pairs = await file.text();
    if (pairs.includes("\ufffd")) throw new Error(`${file.name}: not a pairs file, which is JSON Lines in UTF-8`);
    const { id } = await json("POST", "reviews", { name: file.name, pairs });
    const leftOut = await supply(`reviews/${id}`, [...$("pairs-images").files]);
    await go(`review/${id}`);
    notify(leftOut);
  }),
);
