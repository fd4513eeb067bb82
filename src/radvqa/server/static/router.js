// Show the page that the address names, such as #review or #review/3.

import { action, screenChanged } from "./actions.js";
import { info, json } from "./api.js";
import { ratersStudy } from "./token.js";

const pages = new Map();
let shown = null;

/** `path` is as "review" or "review/ID". `unsaved` says whether leaving would lose something typed. */
export function addPage(path, { tab, show, unsaved = () => false }) {
  pages.set(path, { tab, show, unsaved });
}

/** For use inside an action. */
export async function go(address) {
  history.pushState(null, "", `#${address}`);
  await route();
}

async function route() {
  if (shown?.page.unsaved() && !confirm("Leave, and discard what you typed?")) return history.replaceState(null, "", shown.hash);
  const address = ratersStudy ? `rate/${Number(ratersStudy)}` : location.hash.slice(1);
  const [, name, id] = address.match(/^(\w+)(?:\/(\d+))?$/) ?? [];
  const page = pages.get(id ? `${name}/ID` : name) ?? pages.get(ratersStudy ? "rate/ID" : "ask");
  try {
    if (!ratersStudy && !info.model) Object.assign(info, await json("GET", "info"));
    await page.show(id);
  } catch (error) {
    if (id && info.model) {
      history.replaceState(null, "", `#${page.tab}`);
      await route();
    } else if (shown) history.replaceState(null, "", shown.hash);
    throw error;
  }
  shown = { page, hash: location.hash || "#" };
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${page.tab}` ? "page" : null;
  screenChanged();
}

export function startRouting() {
  const follow = action(route, { anyScreen: true });
  const tabs = document.querySelector("nav");
  tabs.hidden = Boolean(ratersStudy);
  // The address does not change when a page that failed to load is tried again.
  tabs.onclick = ({ target }) => void (target.hash === location.hash && follow());
  addEventListener("hashchange", follow);
  addEventListener("beforeunload", (event) => shown?.page.unsaved() && event.preventDefault());
  follow();
}
