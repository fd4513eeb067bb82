// A file in the server's memory. It is sent once, and again only if the server has forgotten it.

import { info, json, request } from "./api.js";

export class Upload {
  #id = null;
  #forgotten = false;

  constructor(file) {
    this.file = file;
  }

  /** POST `fields` to a route that takes an `image_id`. */
  async post(path, fields, retry = true) {
    if (this.#forgotten) throw new Error("The image has been closed.");
    const limit = info.max_upload_bytes;
    if (this.file.size > limit) throw new Error(`the file is larger than the limit of ${limit / 1e6} MB`);
    const id = (this.#id ??= json("POST", "images", this.file));
    try {
      return await request("POST", path, { ...fields, ...(await id) });
    } catch (error) {
      const gone = error.status === 404 || !error.status;
      if (gone && this.#id === id) this.#id = null;
      if (error.status === 404 && retry) return this.post(path, fields, false);
      throw error;
    }
  }

  forget() {
    this.#forgotten = true;
    // If this fails, the upload expires by itself.
    this.#id?.then(({ image_id }) => request("DELETE", `images/${image_id}`)).catch(() => {});
  }
}
