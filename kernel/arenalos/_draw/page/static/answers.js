// The kernel's answers, as _draw/page/answers.py packed them. No rule of the game is written here.

const byId = (id) => document.getElementById(id);

/** Undo base 64 and deflate. The `Response` gives the bytes as JSON or as a buffer. */
async function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let n = 0; n < bytes.length; n++) bytes[n] = letters.charCodeAt(n);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

const arena = await (await unpacked(byId("contents").textContent)).json();
const COUNT = arena.labels.length;
const POSITIONS = [...arena.labels.keys()];
const packedArrays = byId("arrays").textContent.split("\n");

/** Wrap `make` so that it keeps its results for the `most` keys last used. A matrix is too large to keep them all. */
function remembering(most, make) {
  const kept = new Map();
  return (key) => {
    const value = kept.get(key) ?? make(key);
    kept.delete(key);
    kept.set(key, value);
    if (kept.size > most) kept.delete(kept.keys().next().value);
    return value;
  };
}

/** A packed array of cells or ranges, by its index. Its length tells how wide its numbers are. */
const squareArray = remembering(6, async (number) => {
  const buffer = await (await unpacked(packedArrays[number])).arrayBuffer();
  return new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[buffer.byteLength / COUNT ** 2](buffer);
});

/** A matrix, by its index in `arena.matrices`, which is ordered by rules, attacker and target. */
const matrixNumbered = remembering(3, async (number) => {
  const { cells, ranges, kinds, meanings } = arena.matrices[number];
  const { rules, attacker, target } = arena.choices;
  const [cellOf, rangeOf] = await Promise.all([squareArray(cells), squareArray(ranges)]);
  return {
    number,
    rules: rules[Math.floor(number / target.length / attacker.length)],
    attacker: attacker[Math.floor(number / target.length) % attacker.length],
    target: target[number % target.length],
    answer: (from, to) => meanings[kinds[to]][cellOf[from * COUNT + to]],
    range: (from, to) => rangeOf[from * COUNT + to] / arena.rangeSteps,
  };
});

/** The matrix for a choice from each menu. */
function matrixFor(rules, attacker, target) {
  const { choices } = arena;
  return matrixNumbered((rules * choices.attacker.length + attacker) * choices.target.length + target);
}

function sameAnswer(a, b) {
  return a.visible === b.visible && a.cover === b.cover && a.count === b.count && a.modifier === b.modifier;
}

/** The position that a typed label names, or -1. Without a level, it is the lowest there. */
function positionNamed(text) {
  const label = text.toLowerCase().replace(/\s/g, "");
  return arena.labels.findIndex((each) => each === label || each.startsWith(label + "@"));
}
