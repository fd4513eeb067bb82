// The picture on the Ask page: which file, slice and window it shows.

import { $ } from "./dom.js";
import { decoded, Frame } from "./frame.js";
import { notify } from "./notice.js";
import { Upload } from "./upload.js";
import { resetControls, showControls, stepSlice, watchControls } from "./view-controls.js";

const FORMATS = { dicom: "DICOM", nifti: "NIfTI" };

export class Viewer {
  frame = new Frame($("ask-stage"));
  /** The picture on screen, as `{ upload, fields, view }`. A new picture is always a new object. */
  shown = null;
  #wanted = null;
  #rendering = false;
  #onPicture;

  /** `onPicture(isNewFile)` is called in the same instant as the picture changes. */
  constructor(onPicture) {
    this.#onPicture = onPicture;
    watchControls((change) => this.#want({ ...this.#wanted, fields: { ...this.#wanted.fields, ...change } }));
    $("ask-stage").addEventListener("wheel", (event) => {
      if (!(this.shown?.view.slice_count > 1) || event.ctrlKey) return;
      event.preventDefault();
      stepSlice(Math.sign(event.deltaY));
    });
    addEventListener("pagehide", (event) => event.persisted || this.shown?.upload.forget());
  }

  open(file) {
    notify("");
    return this.#want({ upload: new Upload(file), fields: {} });
  }

  /** One request at a time, always for the latest wish, so that a quick slider builds no backlog. */
  async #want(wanted) {
    this.#wanted = wanted;
    if (this.#rendering) return;
    this.#rendering = true;
    $("ask-stage").ariaBusy = "true";
    for (let tried = null; tried !== this.#wanted; ) {
      tried = this.#wanted;
      try {
        await this.#render(tried);
      } catch (error) {
        notify(`${tried.upload.file.name}: ${error.message.replace(/^image: /, "")}`, { error: true });
        if (tried.upload !== this.shown?.upload) tried.upload.forget();
        if (tried === this.#wanted) this.#wanted = tried = this.shown;
        if (this.shown) showControls(this.shown.view, false);
      }
    }
    this.#rendering = false;
    $("ask-stage").ariaBusy = "false";
  }

  async #render(wanted) {
    const { upload, fields } = wanted;
    const { picture, view, header } = await (await upload.post("render", fields)).json();
    const bytes = Uint8Array.from(atob(picture), (character) => character.charCodeAt(0));
    const image = await decoded(new Blob([bytes], { type: "image/png" }), "The image that you opened");
    const isNewFile = upload !== this.shown?.upload;
    if (isNewFile) {
      this.shown?.upload.forget();
      resetControls(view);
    }
    this.shown = { upload, fields, view };
    this.frame.show(image);
    showControls(view, wanted !== this.#wanted);
    const format = FORMATS[header.format] ?? header.format.toUpperCase();
    $("ask-caption").textContent = `${upload.file.name} · ${format} · ${image.naturalWidth} × ${image.naturalHeight}`;
    $("drop-hint").hidden = true;
    this.#onPicture(isNewFile);
  }
}
