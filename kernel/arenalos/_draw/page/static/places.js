// Reading a typed place, in the forms that the command takes. Each reader returns the `position`,
// or -1, and a `remark`: what is wrong, or that a nearby position was taken.

const refusal = (remark) => ({ position: -1, remark });
const either = (labels) => [...new Set(labels)].join(" or ");

function readHex(text) {
  const parts = /^(\d+)([wens]?)(?:@([-+]?\d+))?$/.exec(text.toLowerCase());
  const example = arena.labels[COUNT >> 1];
  const digits = parseHexLabel(example).hex.length;
  if (parts?.[1].length !== digits) {
    return refusal(`“${text}” is not a hex. Write its column and row, ${digits / 2} digits each, and any level: ${example}.`);
  }
  const [, hex, half, level] = parts;
  const inHex = POSITIONS.filter((n) => arena.labels[n].startsWith(hex));
  if (!inHex.length) {
    const [column, row] = [hex.slice(0, digits / 2), hex.slice(digits / 2)].map(Number);
    const onMap = column >= 1 && row >= 1 && column <= arena.size[0] && row <= arena.size[1];
    const last = arena.size.map((n) => String(n).padStart(digits / 2, "0")).join("");
    return refusal(onMap ? `Hex ${hex} is not in the part of the map on this page.` : `Hex ${hex} is off the map, which ends at ${last}.`);
  }
  const halves = inHex.map((n) => parseHexLabel(arena.labels[n]).half);
  if (!halves.includes(half)) {
    const offer = either(halves.map((each) => hex + each + (level ? `@${level}` : "")));
    return refusal(half ? `This page has no ${hex}${half}: write ${offer}.` : `Hex ${hex} is split. Which half: ${offer}?`);
  }
  const inHalf = inHex.filter((_, n) => halves[n] === half);
  const position = inHalf.find((n) => !level || parseHexLabel(arena.labels[n]).level === Number(level));
  if (position !== undefined) return { position };
  return refusal(`This page has no position at level ${level} of ${hex}${half}: write ${either(inHalf.map((n) => arena.labels[n]))}.`);
}

function parseHexLabel(label) {
  const [, hex, half, level] = /^(\d+)(\D?)@(.+)$/.exec(label);
  return { hex, half, level: Number(level) };
}

/** Without a height, a point on a table means the lowest position there. */
function readPoint(text) {
  const parts = /^\(?\s*([^\s,@()]+)\s*[\s,]\s*([^\s,@()]+)(?:\s*[\s,@]\s*([^\s,@()]+))?\s*\)?$/.exec(text);
  const spot = parts?.slice(1).filter(Boolean).map(Number);
  if (!spot?.every(Number.isFinite)) {
    return refusal(`“${text}” is not a place on a table. Write x and y in inches, and any height: ${arena.labels[COUNT >> 1]}.`);
  }
  if (spot.some((value, axis) => value < 0 || value > (arena.size[axis] ?? Infinity))) {
    return refusal(`${text} is off the table, which is ${arena.size.join(" by ")} inches.`);
  }
  const offsets = arena.labels.map((label) => label.split(/[,@]/).map((value, axis) => value - (spot[axis] ?? 0)));
  const gap = (n, axes = spot.length) => Math.hypot(...offsets[n].slice(0, axes));
  const position = nearest(POSITIONS, (n) => (gap(n) < 1e-6 ? 0 : gap(n, 3)));
  if (gap(position) < 1e-6) return { position };
  return { position, remark: `${text} is not a position of this page. The nearest is ${arena.labels[position]}.` };
}

function readPlace(text) {
  return text.trim() ? (arena.grid === "hex" ? readHex : readPoint)(text.trim()) : { position: -1 };
}

/** The first of some positions with the least `cost`, or -1. */
function nearest(positions, cost) {
  return positions.reduce((best, n) => (best < 0 || cost(n) < cost(best) ? n : best), -1);
}
