// The slice, plane and window controls under the picture.

import { info } from "./api.js";
import { $, capitalised } from "./dom.js";

const short = (value) => String(Math.abs(value) < 10 ? Number(value.toPrecision(2)) : Math.round(value));
const options = (names) => names.map((name) => new Option(capitalised(name.replace("-", " ")), name));

/** Call `change` with the fields of a request that the user has just set. */
export function watchControls(change) {
  $("slice").oninput = () => change({ slice: $("slice").valueAsNumber });
  $("axis").onchange = () => change({ axis: $("axis").value, slice: null });
  $("preset").onchange = () => change({ window: $("preset").value === "default" ? null : $("preset").value });
  $("level").oninput = $("width").oninput = () => {
    $("preset").value = "custom";
    return change({ window: [$("level").valueAsNumber, $("width").valueAsNumber] });
  };
}

export function stepSlice(steps) {
  $("slice").stepUp(steps);
  $("slice").dispatchEvent(new Event("input"));
}

export function resetControls(view) {
  $("axis").replaceChildren(...options(view.axes));
  const presets = view.hounsfield ? Object.keys(info.windows) : [];
  $("preset").replaceChildren(...options(["default", ...presets, "custom"]));
  $("preset").lastChild.disabled = true;
}

/** While the user is still `moving` a slider, only the figures follow the picture. */
export function showControls(view, moving) {
  $("view-controls").hidden = !view.window && view.slice_count === 1;
  $("axis-control").hidden = view.axes.length < 2;
  $("slice-control").hidden = view.slice_count === 1;
  for (const control of document.querySelectorAll(".windowing")) control.hidden = !view.window;
  $("slice-value").textContent = `${view.slice_index + 1} / ${view.slice_count}`;
  if (view.window) [$("level-value").textContent, $("width-value").textContent] = view.window.map(short);
  if (moving) return;
  $("axis").value = view.axis;
  Object.assign($("slice"), { max: view.slice_count - 1, value: view.slice_index });
  if (!view.window || $("preset").value === "custom") return;
  // Around the chosen window: over a CT's whole range, one step of a slider would be a brain window's width.
  const [level, width] = view.window;
  const step = width >= 40 ? 1 : width / 50;
  Object.assign($("level"), { min: level - 2 * width, max: level + 2 * width, step, value: level });
  Object.assign($("width"), { min: step, max: 4 * width, step, value: width });
}
