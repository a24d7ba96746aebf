// What the pointer, the keys and the controls do. Each changes the view, and the view is drawn.

const map = byId("map");
const radios = (name) => [...document.getElementsByName(name)];
const camera = () => cameraFor(map.clientWidth, map.clientHeight, view.zoom);

let matrices = []; // the matrix that is shown, and in a difference the one that it is compared with
let paint = plainPaint();
let paintKey = ""; // the parts of the view that `paint` was made from
let pointed = -1; // the position under the mouse or the keyboard's cursor
let changes = 0; // counts the calls of `change`, so that a slow call does not overwrite a later one
let linkFaults = []; // what the address asks for in vain. No answer is shown until the reader goes on

/** For each end, the text in its box if that is not its position's label, and any remark on what was
 * typed. While a box holds such a `text`, there is no verdict. */
const boxes = { from: {}, to: {} };
const boxAfter = (text, { position, remark }) => (position < 0 && remark ? { text, remark } : { remark });

let touching = matchMedia("(hover: none)").matches; // whether the map was last pressed by a finger
let chosenEnd = null; // the end that the reader has asked to place

/** The end that a click or a tap places. A finger cannot point, so after the attacker it places targets. */
const placing = () => (view.from < 0 ? "from" : (chosenEnd ?? (touching ? "to" : "from")));

// Drawing

const thumbnails = arena.storeys.map(({ name }, storey) => {
  const parts = { canvas: element("canvas"), tally: element("span") };
  const button = element("button", parts.canvas, element("b", name), parts.tally);
  button.onclick = () => change({ storey });
  byId("storeys").append(button);
  return { button, ...parts };
});

function shotTo(to) {
  const { from } = view;
  if (from < 0 || to < 0 || linkFaults.length) return { from, to, visible: false, reasons: [] };
  return { from, to, visible: matrices[0].answer(from, to).visible, reasons: matrices[0].reasons(from, to) };
}

function drawThumbnails() {
  const small = cameraFor(160, clamp((160 * (BOTTOM - TOP)) / (RIGHT - LEFT), 40, 160), null);
  thumbnails.forEach(({ button, canvas, tally }, storey) => {
    button.setAttribute("aria-pressed", storey === view.storey);
    tally.textContent = paint.tally(positionsOn[storey]);
    const pen = cleared(canvas, small);
    drawStorey(pen, small, storey, paint);
    drawShot(pen, small, storey, shotTo(view.to));
  });
}

/** Draw the cursor, the shot and the tip. They follow the pointer, so they have a canvas of their own over the map. */
function drawMarks() {
  if (!matrices.length) return;
  const now = camera();
  const { from } = view;
  const aimed = from >= 0 && pointed !== from ? pointed : -1;
  // The pointer stands in for a target only while none is kept, and none is being typed.
  const isFree = view.to < 0 && boxes.to.text === undefined && document.activeElement !== byId("to");
  const to = isFree ? aimed : view.to;
  const pen = cleared(byId("marks"), now);
  if (pointed >= 0) drawCursor(pen, now, pointed);
  drawShot(pen, now, view.storey, shotTo(to));

  const isSettled = !linkFaults.length && ENDS.every((end) => boxes[end].text === undefined);
  for (const [end, n] of Object.entries({ from, to })) {
    const text = boxes[end].text ?? arena.labels[n] ?? "";
    if (byId(end).value !== text) byId(end).value = text;
    byId(end).setAttribute("aria-invalid", Boolean(boxes[end].text && boxes[end].remark));
  }
  showShot(matrices, isSettled ? from : -1, to);
  byId("hint").textContent = !isSettled || (from >= 0 && to >= 0) ? "" : HINTS[placing()][+touching];
  if (from < 0 && isSettled) byId("hint").textContent = `${touching ? "Tap" : "Click"} the map to place the attacker.`;

  const about = pointed >= 0 ? pointed : ([to, paint.note && from].find((n) => arena.storeyOf[n] === view.storey) ?? -1);
  const lines = [arena.labels[about], about >= 0 && paint.note?.(about)];
  if (from >= 0 && about >= 0 && about !== from && !linkFaults.length) {
    lines[0] += `: ${verdictOf(matrices[0], from, about)}`;
    lines.splice(1, 0, termsOf(matrices[0], from, about));
  }
  showTip(lines, now, about, about !== from && arena.spots[from]?.[1] < arena.spots[about]?.[1]);
}

/** What to do for a target, by the end that a press places: with a mouse, and with a finger. */
const HINTS = {
  from: ["Point at a target. Shift-click keeps it.", "Tap to move the attacker."],
  to: ["Click a target.", "Tap a target."],
};

function drawMap() {
  if (!matrices.length || !map.clientWidth) return;
  drawStorey(cleared(byId("scenery"), camera()), camera(), view.storey, paint);
  drawMarks();
}

/** Change the view as the reader asks. `typed` has the new state of any box that was typed in. */
function change(wanted, typed = {}) {
  if ("storey" in wanted && arena.storeyOf[pointed] !== wanted.storey) pointed = -1;
  for (const end of ENDS) if (end in wanted) boxes[end] = typed[end] ?? {};
  if ("from" in wanted && (touching || wanted.from < 0)) chosenEnd = null;
  if (Object.keys(wanted).some((key) => key !== "storey")) linkFaults = [];
  Object.assign(view, wanted);
  // The first side has moved onto the second, which is therefore chosen afresh.
  if (FIRST.some((key) => key in wanted) && comparedWith()?.every((n, menu) => n === view[FIRST[menu]])) {
    for (const key of SECOND) view[key] = -1;
  }
  const isRefused = Object.values(typed).some((box) => box.text); // a slip is no step in the history
  if (!linkFaults.length && !isRefused) writeAddress();
  update();
}

/** Bring the whole page up to date with the view. */
async function update() {
  const mine = ++changes;
  document.body.setAttribute("aria-busy", true);
  const second = view.show === "difference" ? comparedWith() : null;
  const loading = [FIRST.map((key) => view[key]), second].filter(Boolean).map(matrixFor);
  const loaded = await Promise.all(loading);
  if (mine !== changes) return; // a later change has taken over
  matrices = loaded;

  const origins = MENUS.origins[view.origins];
  const usesFrom = view.show !== "exposure" || origins.key === "from";
  const key = [linkFaults.length, view.show, view.origins, usesFrom && view.from, ...matrices.map((each) => each.number)].join();
  if (key !== paintKey) {
    paintKey = key;
    if (linkFaults.length) paint = messagePaint("This page cannot follow the link.");
    else if (view.show === "exposure") paint = exposurePaint(matrices[0], origins, view.from);
    else if (view.show === "difference") paint = differencePaint(...matrices, view.from);
    else paint = view.from < 0 ? plainPaint() : sightPaint(matrices[0], view.from);
  }
  for (const id in MENUS) byId(id).selectedIndex = second?.[SECOND.indexOf(id)] ?? view[id];
  for (const radio of radios("show")) radio.checked = radio.value === view.show;
  for (const radio of radios("placing")) radio.checked = radio.value === placing();
  byId("seen-from").hidden = view.show !== "exposure";
  byId("go-on").hidden = !linkFaults.length;
  byId("second").hidden = view.show !== "difference";
  byId("summary").textContent = paint.summary;
  showLegend(paint, view.storey);
  drawMap();
  if (thumbnails.length > 1) drawThumbnails();
  showProblems([...linkFaults, ...ENDS.map((end) => boxes[end].remark)].filter(Boolean));
  document.body.setAttribute("aria-busy", false);
}

// Zooming and panning

let frame;

function moveCamera(times, x, y) {
  view.zoom = limitedZoom(times, x, y);
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(drawMap);
  if (!linkFaults.length) writeAddress();
}

/** Zoom by a factor, and pan so that the point of the map at `pixel` ends up at the pixel `next`. */
function zoomBy(factor, pixel = [map.clientWidth / 2, map.clientHeight / 2], next = pixel) {
  const now = camera();
  const [x, y] = now.point(pixel);
  const times = limitedZoom(now.times * factor, x, y)?.times ?? 1;
  const scale = (now.scale * times) / now.times;
  moveCamera(times, x - (next[0] - now.width / 2) / scale, y - (next[1] - now.height / 2) / scale);
}

/** Pan, if need be, so that a position is in sight. */
function reveal(position) {
  const now = camera();
  const [x, y] = now.pixel(arena.spots[position]);
  if (x < 20 || y < 20 || x > now.width - 20 || y > now.height - 20) moveCamera(now.times, ...arena.spots[position]);
}

// The mouse and fingers

const pressed = new Map(); // the pixel of each pointer that is down
let dragged = false;

function pixelOf(event) {
  const { left, top } = map.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

const positionUnder = (event) => positionAt(view.storey, camera().point(pixelOf(event)));
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

function point(position) {
  if (position === pointed) return;
  pointed = position;
  drawMarks();
}

map.onpointerdown = (event) => {
  if (event.button) return;
  dragged = pressed.size > 0;
  pressed.set(event.pointerId, pixelOf(event));
  map.setPointerCapture(event.pointerId);
};

map.onpointermove = (event) => {
  const [before, now] = [pressed.get(event.pointerId), pixelOf(event)];
  if (!before) return point(positionUnder(event));
  if (!dragged && distance(before, now) < 6) return;
  dragged = true;
  pressed.set(event.pointerId, now);
  const other = [...pressed.values()].find((pixel) => pixel !== now);
  if (other) zoomBy(distance(now, other) / (distance(before, other) || 1), other);
  else zoomBy(1, before, now);
};

map.onpointerup = (event) => {
  const position = positionUnder(event);
  if (!pressed.delete(event.pointerId) || dragged || position < 0) return;
  touching = event.pointerType === "touch";
  const end = view.from >= 0 && event.shiftKey ? "to" : placing();
  change({ [end]: position });
};

map.oncontextmenu = (event) => {
  event.preventDefault();
  pressed.clear();
  if (positionUnder(event) >= 0) change({ to: positionUnder(event) });
};

map.onpointercancel = (event) => pressed.delete(event.pointerId);
map.onpointerleave = map.onblur = () => point(-1);

map.addEventListener("wheel", (event) => {
  if (window !== top && !document.hasFocus()) return; // a notebook scrolls until the map is clicked
  event.preventDefault();
  zoomBy(2 ** (-event.deltaY / (event.deltaMode ? 12 : 350)), pixelOf(event));
}, { passive: false });

// The keyboard

function nearestOn(storey, spot) {
  return nearest(positionsOn[storey], (n) => distance(arena.spots[n], spot));
}

/** The cursor's position, or else an end of the shot on this storey. */
const cursorStart = () => [pointed, view.to, view.from].find((n) => arena.storeyOf[n] === view.storey);
const middlePosition = () => nearestOn(view.storey, [camera().x, camera().y]);

map.onfocus = () => {
  if (!map.matches(":focus-visible") || pressed.size || !matrices.length) return;
  point(cursorStart() ?? middlePosition());
  reveal(pointed);
};

/** Move the cursor to the nearest position in a direction, favouring those straight ahead. */
function moveCursor(east, south) {
  const start = cursorStart();
  let next = middlePosition();
  if (start !== undefined) {
    const offset = (n) => arena.spots[n].map((value, axis) => value - arena.spots[start][axis]);
    const ahead = (n) => offset(n)[0] * east + offset(n)[1] * south;
    const aside = (n) => Math.abs(offset(n)[0] * south - offset(n)[1] * east);
    // East or west, two hexes are equally near. Take the one in the same row, so that the cursor stays level.
    const drift = (n) => Math.abs(Math.floor(arena.spots[n][1]) - Math.floor(arena.spots[start][1])) / 1000;
    next = nearest(positionsOn[view.storey].filter((n) => ahead(n) > 1e-3), (n) => ahead(n) + 1.5 * aside(n) + drift(n));
  }
  if (next < 0) return;
  reveal(next);
  point(next);
}

function climb(storeys) {
  const storey = clamp(view.storey + storeys, 0, arena.storeys.length - 1);
  if (pointed >= 0) pointed = nearestOn(storey, arena.spots[pointed]);
  change({ storey });
}

const place = (end) => pointed >= 0 && change({ [end]: pointed });
const swap = () => change({ from: view.to, to: view.from });
const clear = () => change({ from: -1, to: -1 });

const KEYS = {
  arrowleft: () => moveCursor(-1, 0),
  arrowright: () => moveCursor(1, 0),
  arrowup: () => moveCursor(0, -1),
  arrowdown: () => moveCursor(0, 1),
  enter: () => place("from"),
  " ": () => place("from"),
  t: () => place("to"),
  s: swap,
  escape: clear,
  pageup: () => climb(1),
  pagedown: () => climb(-1),
  "+": () => zoomBy(1.5),
  "=": () => zoomBy(1.5),
  "-": () => zoomBy(1 / 1.5),
  0: () => zoomBy(0),
};

map.onkeydown = (event) => {
  const act = KEYS[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
};

// The controls

for (const id in MENUS) {
  byId(id).append(...MENUS[id].map(({ name }) => new Option(name)));
  byId(id).disabled = MENUS[id].length < 2;
  byId(id).onchange = () => change({ [id]: byId(id).selectedIndex });
}
for (const radio of radios("show")) radio.onchange = () => change({ show: radio.value });
for (const radio of radios("placing")) {
  radio.onclick = () => {
    chosenEnd = radio.value;
    update();
  };
}

/** Take what has been typed in a box, unless that has been judged already. */
function enter(end) {
  const { text, remark } = boxes[end];
  if (text === undefined || remark) return;
  const read = readPlace(text);
  const storey = arena.storeyOf[read.position] ?? view.storey;
  pointed = -1;
  change({ [end]: read.position, storey }, { [end]: boxAfter(text, read) });
  if (read.position >= 0) reveal(read.position);
}

for (const end of ENDS) {
  const box = byId(end);
  box.oninput = () => {
    boxes[end] = { text: box.value };
    drawMarks();
  };
  box.onchange = box.onblur = () => enter(end);
  box.onkeydown = (event) => void (event.key === "Enter" && enter(end));
}
const BUTTONS = {
  swap, clear, copy: copyCommand, fit: KEYS[0], "zoom-in": KEYS["+"], "zoom-out": KEYS["-"],
  "go-on": () => change({ show: view.show }),
};
for (const id in BUTTONS) byId(id).onclick = BUTTONS[id];
byId("can-differ").hidden = !SHOWS.includes("difference");
byId("storeys").hidden = thumbnails.length < 2;

function openAddress() {
  const { ends, faults } = readAddress();
  for (const end of ENDS) boxes[end] = boxAfter(ends[end].text, ends[end]);
  [linkFaults, pointed, chosenEnd] = [faults, -1, null];
  adoptAddress();
  update();
}

addEventListener("hashchange", openAddress);
new ResizeObserver(drawMap).observe(map);
openAddress();
