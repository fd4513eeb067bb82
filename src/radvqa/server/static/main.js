// Show the page that the address names: #ask, #review, #review/ID, #rate or #rate/ID.

import { notify } from "./notice.js";
import { showAsk } from "./ask.js";
import { showStudies } from "./rate-start.js";
import { showStudy } from "./rate.js";
import { showReviews } from "./review-start.js";
import { showReview } from "./review.js";

const PAGES = { ask: [showAsk, showAsk], review: [showReviews, showReview], rate: [showStudies, showStudy] };

async function route() {
  const [, page = "ask", id] = location.hash.match(/^#(ask|review|rate)(?:\/(\d+))?$/) ?? [];
  const [showList, showOne] = PAGES[page];
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${page}` ? "page" : null;
  if (!id) return showList();
  try {
    await showOne(id);
  } catch (error) {
    location.replace(`#${page}`);
    throw error;
  }
}

document.querySelector("nav").onclick = () => notify("");
addEventListener("hashchange", route);
route();
