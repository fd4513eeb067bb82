const $ = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The picture grows inside a frame that scrolls, so touch and the keyboard pan it as they do any page.
const MOST_ZOOM = 8;
let zoom = 1;

function zoomTo(wanted, pointer) {
  const frame = $("frame"), box = frame.getBoundingClientRect();
  const [x, y] = pointer ? [pointer.clientX - box.left, pointer.clientY - box.top] : [box.width / 2, box.height / 2];
  const [left, top] = [(frame.scrollLeft + x) / zoom, (frame.scrollTop + y) / zoom];
  zoom = Math.min(Math.max(wanted, 1), MOST_ZOOM);
  $("picture").style.width = $("picture").style.height = `${100 * zoom}%`;
  $("picture").classList.toggle("zoomed", zoom > 1);
  frame.scrollTo(left * zoom - x, top * zoom - y);
  $("zoom-out").disabled = zoom === 1;
  $("zoom-in").disabled = zoom === MOST_ZOOM;
}

function showPictures(names) {
  const thumbnails = names.map((name, place) => element(
    "button",
    { onclick: () => choose(place) },
    element("img", { src: $(name).textContent, alt: `Image ${place + 1} of ${names.length}` }),
  ));
  function choose(place) {
    $("picture").src = $(names[place]).textContent;
    thumbnails.forEach((button, other) => button.setAttribute("aria-pressed", other === place));
    zoomTo(1);
  }
  $("thumbnails").replaceChildren(...(names.length > 1 ? [...thumbnails, `${names.length} images`] : []));
  choose(0);
}

let dragged = 0;
$("zoom-in").onclick = () => zoomTo(zoom * 1.5);
$("zoom-out").onclick = () => zoomTo(zoom / 1.5);
$("picture").onpointerdown = () => { dragged = 0; };
$("picture").onpointermove = (event) => {
  if (event.pointerType !== "mouse" || !event.buttons) return;
  dragged += Math.hypot(event.movementX, event.movementY);
  $("frame").scrollBy(-event.movementX, -event.movementY);
};
$("picture").onclick = (event) => dragged < 5 && zoomTo(zoom > 1 ? 1 : 2.5, event);
$("frame").addEventListener("wheel", (event) => {
  event.preventDefault();
  zoomTo(zoom * 1.2 ** -Math.sign(event.deltaY), event);
}, { passive: false });
