// Build and find elements. Strings become text nodes, so nothing that a user typed is ever read as HTML.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const text = (tag, className, ...children) => element(tag, { className }, ...children);
export const capitalised = (words) => words[0].toUpperCase() + words.slice(1);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value));

export function showSection(id) {
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== id;
}

export function onSubmit(form, handler) {
  form.onsubmit = (event) => {
    event.preventDefault();
    handler();
  };
}

/** Let `button` open the hidden file `input`. */
export function onFilesChosen(button, input, handler) {
  button.onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) handler(files);
  };
}
