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

/** A packed array with a number for each shot, by its index. Its length tells how wide they are. */
async function unpackedArray(number) {
  const buffer = await (await unpacked(packedArrays[number])).arrayBuffer();
  return new { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[buffer.byteLength / COUNT ** 2](buffer);
}
const squareArray = remembering(8, unpackedArray);

/** For each shot, an index in `arena.why.lists`. See _draw/page/reasons.py. */
const reasonsArray = remembering(6, async (number) => {
  const { changes, base, transposed } = arena.why.matrices[number];
  const own = await unpackedArray(changes);
  const earlier = base === null ? null : await reasonsArray(base);
  const numbers = new (arena.why.lists.length > 65536 ? Uint32Array : Uint16Array)(own.length);
  for (let from = 0, n = 0; from < COUNT; from++) {
    for (let to = 0; to < COUNT; to++, n++) numbers[n] = own[n] ? own[n] - 1 : earlier[transposed ? to * COUNT + from : n];
  }
  return numbers;
});

/** The look-ups of a matrix, by its index in `arena.matrices`. */
async function lookUps(number) {
  const { cells, ranges, why, kinds, meanings } = arena.matrices[number];
  const hasReasons = typeof why === "number"; // or else it is a sentence on why there are none
  const [cellOf, rangeOf, listOf] = await Promise.all([squareArray(cells), squareArray(ranges), hasReasons && reasonsArray(why)]);
  const reasonOf = ([words, role, subject]) => ({ words, role, subject: arena.why.subjects[subject] });
  return {
    number,
    answer: (from, to) => meanings[kinds[to]][cellOf[from * COUNT + to]],
    range: (from, to) => rangeOf[from * COUNT + to] / arena.rangeSteps,
    reasons: (from, to) => (hasReasons ? arena.why.lists[listOf[from * COUNT + to]].map((n) => reasonOf(arena.why.sentences[n])) : []),
    unexplained: hasReasons ? "" : why,
  };
}

/** For a choice of rules, attacker and target: the numbers of the matrix, and of the shots back. */
function caseOf([rules, attacker, target]) {
  return arena.cases[(rules * arena.choices.attacker.length + attacker) * arena.choices.target.length + target];
}

/** The matrix for those three choices. In its `back`, the target is the attacker. */
async function matrixFor(choices) {
  const [rules, attacker, target] = ["rules", "attacker", "target"].map((key, n) => arena.choices[key][choices[n]]);
  const [forth, back] = await Promise.all(caseOf(choices).map(lookUps));
  return { ...forth, rules, attacker, target, back: { ...back, rules, attacker: target, target: attacker } };
}

function sameAnswer(a, b) {
  return a.visible === b.visible && a.cover === b.cover && a.count === b.count && a.modifier === b.modifier;
}
