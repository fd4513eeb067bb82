// Several files, or a folder, as series that can be scrolled.

import { counted } from "./dom.js";
import { forEachUpload, Upload } from "./upload.js";

const MOST_FILES = 2000;

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

function requireFew(files) {
  if (files.length > MOST_FILES) throw new Error(`That is more than ${MOST_FILES} files. Open one series' folder.`);
}

/** Call this during the drop event, after which its items are gone. */
export async function droppedFiles({ items }) {
  const waiting = [...items].filter(({ kind }) => kind === "file").map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const files = [];
  for (const entry of waiting) {
    if (entry.isDirectory) {
      const reader = entry.createReader();
      for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) waiting.push(...batch);
    } else files.push(entry instanceof File ? entry : await new Promise(entry.file.bind(entry)));
    requireFew(files);
  }
  return files;
}

/** Returns `series`, each as `{ title, uploads }` and the longest first, and a notice of the files `leftOut`. */
export async function sortIntoSeries(files) {
  requireFew(files);
  if (files.length === 1) return { series: [{ title: files[0].name, uploads: [new Upload(files[0])] }], leftOut: "" };
  const shown = files.filter(({ name }) => !name.startsWith(".")).sort((one, other) => byName(one.name, other.name));
  const groups = new Map();
  const leftOut = await forEachUpload(
    shown.map((file) => new Upload(file)),
    async (upload) => {
      try {
        const place = await (await upload.post("place")).json();
        if (!place) throw new Error("not an image");
        const key = place.series ?? upload;
        groups.set(key, [...(groups.get(key) ?? []), { upload, order: place.order }]);
      } catch (error) {
        upload.forget();
        throw error;
      }
    },
  );
  if (!groups.size) throw new Error(leftOut || "There is no image in that folder.");
  const series = [...groups.values()].map((group) => {
    const uploads = group.sort((one, other) => one.order - other.order).map(({ upload }) => upload);
    return { title: `${uploads[0].file.name} (${counted(uploads.length, "file")})`, uploads };
  });
  return { series: series.sort((one, other) => other.uploads.length - one.uploads.length), leftOut };
}
