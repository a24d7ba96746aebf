// Drawing the map. A point is in the arena's own units, with y downwards. A pixel is on the canvas.

const INK = "#1d2129";
const ACCENT = "#8c1d5b";
const ROLE_COLOURS = { block: "#d55e00", hinder: "#0072b2", cut: INK };
const [LEFT, TOP, RIGHT, BOTTOM] = arena.box;
const SMALLEST_TEXT = devicePixelRatio > 1 ? 5 : 6.5; // pixels
const FINEST_LINE = 0.12; // pixels: a small map's grid would cost much and show nothing

const outlines = arena.outlines.map((path) => new Path2D(path));
const positionsOn = arena.storeys.map((_, storey) => POSITIONS.filter((n) => arena.storeyOf[n] === storey));
for (const storey of arena.storeys) for (const look of storey.paths) look.shape = new Path2D(look.path);

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** The nearest zoom that keeps the map in sight, or null if it would show the whole map. */
function limitedZoom(times, x, y) {
  const most = Math.max(2, Math.max(RIGHT - LEFT, BOTTOM - TOP) / arena.step / 4);
  if (times <= 1.001) return null;
  return { times: Math.min(times, most), x: clamp(x, LEFT, RIGHT), y: clamp(y, TOP, BOTTOM) };
}

/** A camera, which converts between points and the pixels of a canvas of this size. */
function cameraFor(width, height, zoom) {
  const { times, x, y } = zoom ?? { times: 1, x: (LEFT + RIGHT) / 2, y: (TOP + BOTTOM) / 2 };
  const scale = times * Math.min(width / (RIGHT - LEFT), height / (BOTTOM - TOP));
  return {
    width, height, times, x, y, scale,
    pixel: ([east, south]) => [width / 2 + (east - x) * scale, height / 2 + (south - y) * scale],
    point: ([across, down]) => [x + (across - width / 2) / scale, y + (down - height / 2) / scale],
  };
}

/** Resize and clear a canvas, and return a context that draws on it in pixels. */
function cleared(canvas, { width, height }) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.textStyle = "";
  pen.lineJoin = "round";
  pen.textBaseline = "middle";
  return pen;
}

/** Call `draw` with the pen set to take points in place of pixels. */
function inPoints(pen, camera, draw) {
  pen.save();
  pen.translate(...camera.pixel([0, 0]));
  pen.scale(camera.scale, camera.scale);
  draw();
  pen.restore();
}

function cellsOf(positions) {
  const shape = new Path2D();
  for (const n of positions) {
    const [e, f] = arena.spots[n];
    shape.addPath(outlines[arena.outlineOf[n]], { e, f });
  }
  return shape;
}

/** The position on a storey whose cell holds a point, or -1. */
function positionAt(storey, [x, y]) {
  const pen = byId("marks").getContext("2d");
  pen.resetTransform();
  const found = positionsOn[storey].findLast((n) => {
    const [east, south] = [x - arena.spots[n][0], y - arena.spots[n][1]];
    return Math.hypot(east, south) < arena.step && pen.isPointInPath(outlines[arena.outlineOf[n]], east, south);
  });
  return found ?? -1;
}

/** A tile of diagonal lines, which go both ways if `crossed`. */
function lineTile(colour, crossed) {
  const tile = Object.assign(document.createElement("canvas"), { width: 12, height: 12 });
  const pen = tile.getContext("2d");
  pen.strokeStyle = colour;
  pen.lineWidth = crossed ? 1.2 : 2.2;
  pen.stroke(new Path2D("M-6 6 6-6M0 12 12 0M6 18 18 6" + (crossed ? "M0 0 12 12" : "")));
  return tile;
}
const TILES = { striped: lineTile("#0b4f8a99", false), hatched: lineTile("#aab0b9", true) };

/** Fill and outline a shape. `scale` is the pixels in one of its units. */
function drawShape(pen, shape, look, scale) {
  if (look.face !== "none") {
    pen.fillStyle = look.face;
    pen.fill(shape);
  }
  for (const kind in TILES) {
    if (!look[kind]) continue;
    const pattern = pen.createPattern(TILES[kind], "repeat");
    pattern.setTransform(new DOMMatrix().scale(0.5 / scale));
    pen.fillStyle = pattern;
    pen.fill(shape);
  }
  if (look.width * scale > FINEST_LINE && look.edge !== "none") {
    pen.strokeStyle = look.edge;
    pen.lineWidth = look.width;
    pen.lineCap = look.cap;
    pen.setLineDash(look.dashes.map((dash) => dash * look.width));
    pen.stroke(shape);
  }
}

/** Draw text with a pale edge, which keeps it legible over walls and paint. */
function drawText(pen, camera, [text, x, y, size, colour, align], weight = 500) {
  const [across, down] = camera.pixel([x, y]);
  const pixels = Math.min(size * camera.scale, 20);
  const outside = Math.abs(across - camera.width / 2) > camera.width / 2 + 200 || down < -20 || down > camera.height + 20;
  if (pixels < SMALLEST_TEXT || outside) return;
  const style = [weight, pixels, colour, align].join();
  if (pen.textStyle !== style) {
    // Thousands of hex numbers share one style, which is slow to set.
    const font = `${weight} ${pixels.toFixed(1)}px system-ui, sans-serif`;
    Object.assign(pen, { textStyle: style, font, textAlign: align, fillStyle: colour });
    Object.assign(pen, { strokeStyle: "#ffffffd0", lineWidth: pixels / 4 });
  }
  text.split("\n").forEach((line, n, lines) => {
    const level = down + (n - (lines.length - 1) / 2) * pixels * 1.1;
    pen.strokeText(line, across, level);
    pen.fillText(line, across, level);
  });
}

/** Draw a storey: its ground or floors, then `paint`, then its walls, symbols and text. */
function drawStorey(pen, camera, storey, paint) {
  const { paths, texts, noRoom } = arena.storeys[storey];
  const painted = new Map(paint.legend.map((look) => [look, []]));
  for (const n of positionsOn[storey]) painted.get(paint.looks[n])?.push(n);
  inPoints(pen, camera, () => {
    pen.beginPath();
    pen.rect(LEFT, TOP, RIGHT - LEFT, BOTTOM - TOP);
    pen.clip();
    const scenery = (test) => paths.filter(test).forEach((look) => drawShape(pen, look.shape, look, camera.scale));
    scenery((look) => look.layer < arena.answerLayer);
    if (paint.fillsGaps) drawShape(pen, new Path2D(noRoom), NO_ROOM, camera.scale);
    for (const [look, positions] of painted) drawShape(pen, cellsOf(positions), look, camera.scale);
    scenery((look) => look.layer >= arena.answerLayer);
  });
  for (const text of texts) {
    if (text[1] >= LEFT && text[1] <= RIGHT && text[2] >= TOP && text[2] <= BOTTOM) drawText(pen, camera, text);
  }
  for (const n of positionsOn[storey]) {
    const sign = paint.signs[n];
    if (!sign) continue;
    const [x, y] = arena.spots[n];
    drawText(pen, camera, [sign, x, y + 0.04 * arena.step, (sign.length > 2 ? 0.3 : sign.length > 1 ? 0.38 : 0.55) * arena.step, INK, "center"], 700);
  }
}

/** Mark what a reason is about: outline it, with a cross if it blocks and a ring if the line is cut there. */
function drawReason(pen, camera, radius, { role, subject: [outline, middle] }) {
  const stroke = (shape, width, scale) => {
    const look = { face: "none", cap: "round", dashes: [] };
    drawShape(pen, shape, { ...look, edge: "#fff", width: (width + 2.5) / scale }, scale);
    drawShape(pen, shape, { ...look, edge: ROLE_COLOURS[role], width: width / scale }, scale);
  };
  if (role !== "cut") inPoints(pen, camera, () => stroke(new Path2D(outline), radius / 4, camera.scale));
  const [x, y] = camera.pixel(middle);
  const arm = radius / 2;
  const sign = new Path2D(role === "block" ? `M${x - arm} ${y - arm}l${radius} ${radius}m0 ${-radius}l${-radius} ${radius}` : "");
  if (role === "cut") sign.arc(x, y, 1.2 * radius, 0, 2 * Math.PI);
  stroke(sign, radius / 4, 1);
}

/** Draw the attacker, the target, the line between them and its reasons. A unit on another storey is pale. */
function drawShot(pen, camera, storey, { from, to, visible, reasons }) {
  const radius = clamp(0.33 * arena.step * camera.scale, camera.width < 200 ? 4 : 7, 16);
  if (from >= 0 && to >= 0) {
    const line = new Path2D(`M${camera.pixel(arena.spots[from])} ${camera.pixel(arena.spots[to])}`);
    const look = { face: "none", cap: "butt", dashes: [] };
    drawShape(pen, line, { ...look, edge: "#fff", width: radius / 2 }, 1);
    drawShape(pen, line, { ...look, edge: ACCENT, width: radius / 4, dashes: visible ? [] : [1.5, 1.5] }, 1);
  }
  for (const reason of reasons) if (reason.subject) drawReason(pen, camera, radius, reason);
  for (const [n, letter, face, edge] of [[to, "T", "#fff", ACCENT], [from, "A", ACCENT, "#fff"]]) {
    if (n < 0) continue;
    const [x, y] = camera.pixel(arena.spots[n]);
    const disc = new Path2D();
    disc.arc(x, y, radius, 0, 2 * Math.PI);
    pen.globalAlpha = arena.storeyOf[n] === storey ? 1 : 0.5;
    drawShape(pen, disc, { face, edge, width: radius / 5, cap: "butt", dashes: [] }, 1);
    Object.assign(pen, { font: `700 ${1.2 * radius}px system-ui, sans-serif`, textAlign: "center", fillStyle: edge });
    if (radius > 6) pen.fillText(letter, x, y + 0.5);
    pen.globalAlpha = 1;
  }
}

function drawCursor(pen, camera, position) {
  const look = { face: "none", edge: ACCENT, width: 2.5 / camera.scale, cap: "round", dashes: [] };
  inPoints(pen, camera, () => drawShape(pen, cellsOf([position]), look, camera.scale));
}

/** A small canvas for a legend, with some looks drawn over each other. */
function swatch(looks) {
  const canvas = document.createElement("canvas");
  const pen = cleared(canvas, { width: 28, height: 28 });
  pen.translate(14, 14);
  pen.scale(13, 13);
  for (const look of looks) {
    const line = look.face === "none";
    const shape = new Path2D(look.symbol || (line ? "M-1 0H1" : "M-1-1H1V1H-1Z"));
    const width = line && !look.symbol ? 0.24 : 0.1;
    drawShape(pen, shape, { edge: "#1d212955", cap: "butt", dashes: [], ...look, width }, 13);
  }
  return canvas;
}
