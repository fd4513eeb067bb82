// Files in the server's memory. Each is sent once, and again only if the server has forgotten it.

import { info, json, request } from "./api.js";
import { counted } from "./dom.js";
import { notify } from "./notice.js";

export class Upload {
  #id = null;
  #forgotten = false;

  constructor(file) {
    this.file = file;
  }

  /** POST `fields` to a route that takes an `image_id`. */
  async post(path, fields, retry = true) {
    if (this.#forgotten) throw new Error("The image has been closed.");
    const sent = (this.#id ??= this.#send());
    let id;
    try {
      id = await sent;
      return await request("POST", path, { ...fields, ...id });
    } catch (error) {
      if ((!id || error.status === 404) && this.#id === sent) this.#id = null;
      if (error.status === 404 && retry) return this.post(path, fields, false);
      throw error;
    }
  }

  forget() {
    this.#forgotten = true;
    // If this fails, the upload expires by itself.
    this.#id?.then(({ image_id }) => request("DELETE", `images/${image_id}`)).catch(() => {});
  }

  /** The message of an error that came of this file, with the file's name. */
  blame({ message }) {
    return message.startsWith(this.file.name) ? message : `${this.file.name}: ${message.replace(/^image: /, "")}`;
  }

  async #send() {
    const limit = info.max_upload_bytes;
    if (this.file.size > limit) throw new Error(`the file is larger than the limit of ${limit / 1e6} MB`);
    // fetch would report this as a server that does not answer.
    await this.file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Error("the browser cannot read it; it may have been moved or changed");
    });
    return json("POST", "images", this.file);
  }
}

/** Do `work` for each upload in turn. A bad file does not stop the rest. Returns a notice of those, or "". */
export async function forEachUpload(uploads, work) {
  const problems = [];
  for (const [index, upload] of uploads.entries()) {
    notify(`Reading file ${index + 1} of ${uploads.length}…`);
    try {
      await work(upload);
    } catch (error) {
      if (error.status === 0) throw error;
      problems.push(upload.blame(error));
    }
  }
  return problems.length ? [`${counted(problems.length, "file")} left out:`, ...problems].join("\n") : "";
}
