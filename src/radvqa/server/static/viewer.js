// The picture on the Ask page: which series, slice and window it shows.

import { $ } from "./dom.js";
import { decoded, Frame } from "./frame.js";
import { attempt, notify } from "./notice.js";
import { sortIntoSeries } from "./series.js";
import { holdSlices, showControls, stepSlice, watchControls } from "./view-controls.js";

const FORMATS = { dicom: "DICOM", nifti: "NIfTI" };

const forget = (opened) => opened?.forEach(({ uploads }) => uploads.forEach((upload) => upload.forget()));

export class Viewer {
  frame = new Frame($("ask-stage"));
  /** The picture on screen, as `{ wish, upload, fields, view }`. A new picture is always a new object. */
  shown = null;
  /** As `{ opened, series, axis, slice, window }`, where `series` is one of those `opened`. */
  #wish = null;
  #rendering = null;
  #latestFiles = null;
  #onPicture;

  /** `onPicture(isNewSeries)` is called in the same instant as the picture changes. */
  constructor(onPicture) {
    this.#onPicture = onPicture;
    watchControls(
      (change) => attempt(() => this.#want({ ...this.#wish, ...change })),
      (index) => attempt(() => this.#want({ opened: this.shown.wish.opened, series: this.shown.wish.opened[index] })),
    );
    $("ask-stage").addEventListener("wheel", (event) => {
      if (!(this.shown?.view.slice_count > 1) || event.ctrlKey) return;
      event.preventDefault();
      stepSlice(Math.sign(event.deltaY));
    });
    addEventListener("pagehide", (event) => event.persisted || forget(this.shown?.wish.opened));
  }

  async open(files) {
    this.#latestFiles = files;
    const { series: opened, leftOut } = await sortIntoSeries(files);
    try {
      if (files === this.#latestFiles) await this.#want({ opened, series: opened[0] });
      if (files.length > 1) notify(leftOut);
    } finally {
      if (opened !== this.shown?.wish.opened) forget(opened);
    }
  }

  #want(wish) {
    this.#wish = wish;
    // A slice's number means nothing in another plane or series.
    holdSlices(wish.series !== this.shown?.wish.series || wish.axis !== this.shown.wish.axis);
    return (this.#rendering ??= this.#catchUp());
  }

  /** One request at a time, always for the latest wish, so that a quick slider builds no backlog. */
  async #catchUp() {
    $("ask-stage").ariaBusy = "true";
    try {
      for (let tried = null; tried !== this.#wish; ) {
        tried = this.#wish;
        await this.#render(tried).catch((error) => {
          if (tried === this.#wish) throw error;
        });
      }
    } finally {
      this.#rendering = null;
      this.#wish = this.shown?.wish;
      if (this.shown) showControls(this.shown, false);
      holdSlices(false);
      $("ask-stage").ariaBusy = "false";
    }
  }

  async #render(wish) {
    const { uploads } = wish.series;
    const index = uploads.length > 1 ? (wish.slice ?? uploads.length >> 1) : 0;
    const upload = uploads[index];
    const fields = { window: wish.window, ...(uploads.length === 1 && { axis: wish.axis, slice: wish.slice }) };
    const response = await upload.post("render", fields).catch((error) => {
      throw new Error(upload.blame(error));
    });
    const { picture, view, header } = await response.json();
    if (uploads.length > 1) Object.assign(view, { slice_index: index, slice_count: uploads.length });
    const bytes = Uint8Array.from(atob(picture), (character) => character.charCodeAt(0));
    const image = await decoded(new Blob([bytes], { type: "image/png" }), "The image that you opened");
    const before = this.shown?.wish;
    if (wish.opened !== before?.opened) forget(before?.opened);
    this.shown = { wish, upload, fields, view };
    this.frame.show(image);
    showControls(this.shown, wish !== this.#wish);
    const format = FORMATS[header.format] ?? header.format.toUpperCase();
    $("ask-caption").textContent = `${upload.file.name} · ${format} · ${image.naturalWidth} × ${image.naturalHeight}`;
    $("drop-hint").hidden = true;
    this.#onPicture(wish.series !== before?.series);
  }
}
