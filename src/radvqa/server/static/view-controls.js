// The series, slice, plane and window controls under the picture. At rest they always describe that picture.

import { info } from "./api.js";
import { $, capitalised } from "./dom.js";

const short = (value) => String(Math.abs(value) < 10 ? Number(value.toPrecision(2)) : Math.round(value));
const options = (names) => names.map((name) => new Option(capitalised(name.replace("-", " ")), name));

let listed = null;

/** Call `change` with what the user has just set, or `pickSeries` with an index. */
export function watchControls(change, pickSeries) {
  $("series").onchange = () => pickSeries($("series").selectedIndex);
  $("slice").oninput = () => change({ slice: $("slice").valueAsNumber });
  $("axis").onchange = () => change({ axis: $("axis").value, slice: null });
  $("preset").onchange = () => change({ window: $("preset").value === "default" ? null : $("preset").value });
  $("level").oninput = $("width").oninput = () => change({ window: [$("level").valueAsNumber, $("width").valueAsNumber] });
}

export function holdSlices(held) {
  $("slice").disabled = held;
}

export function stepSlice(steps) {
  if ($("slice").disabled) return;
  $("slice").stepUp(steps);
  $("slice").dispatchEvent(new Event("input"));
}

function listChoices({ opened, series }, view) {
  listed = series;
  $("series").replaceChildren(...opened.map(({ title }) => new Option(title)));
  $("axis").replaceChildren(...options(view.axes));
  $("preset").replaceChildren(...options(["default", ...(view.hounsfield ? Object.keys(info.windows) : []), "custom"]));
  $("preset").lastChild.disabled = true;
}

/** While the user is still `moving` a control, only the figures follow the picture. */
export function showControls({ wish, view }, moving) {
  if (wish.series !== listed) listChoices(wish, view);
  $("series-control").hidden = wish.opened.length < 2;
  $("axis-control").hidden = view.axes.length < 2;
  $("slice-control").hidden = view.slice_count === 1;
  for (const control of document.querySelectorAll(".windowing")) control.hidden = !view.window;
  $("view-controls").hidden = !$("view-controls").querySelector("label:not([hidden])");
  $("slice-value").textContent = `${view.slice_index + 1} / ${view.slice_count}`;
  if (view.window) [$("level-value").textContent, $("width-value").textContent] = view.window.map(short);
  if (moving) return;
  $("series").selectedIndex = wish.opened.indexOf(wish.series);
  $("axis").value = view.axis;
  Object.assign($("slice"), { max: view.slice_count - 1, value: view.slice_index });
  if (!view.window) return;
  const [level, width] = view.window;
  const custom = Array.isArray(wish.window);
  $("preset").value = custom ? "custom" : (wish.window ?? "default");
  if (!custom) {
    // Around the chosen window: over a CT's whole range, one step of a slider would be a brain window's width.
    const step = width >= 40 ? 1 : width / 50;
    Object.assign($("level"), { min: level - 2 * width, max: level + 2 * width, step });
    Object.assign($("width"), { min: step, max: 4 * width, step });
  }
  [$("level").value, $("width").value] = view.window;
}
