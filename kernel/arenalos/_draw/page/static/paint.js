// The colour of each position. No answer rests on red against green, or on colour alone: cover is
// striped, and modifiers and changes are written in their cells.
//
// A paint is an object with:
//   looks             the look of each position, if it has one
//   signs             the text in each position's cell
//   legend            the looks that it may use, in the legend's order
//   summary           a sentence about the whole map
//   tally(positions)  a few words about the positions of one storey
//   note(position)    optionally, a line for the tip beside a position
//   fillsGaps         whether to mark where there are no positions, as bare ground would look safe

const FOG = "#2b33475c";
const HIDDEN = { name: "not seen", face: FOG };
const NO_ROOM = { name: "no room to stand", face: "#474e5a", hatched: true }; // unlike any place that is safe
const SEEN = ["#fff05f99", "#f7b040cc", "#e8853ae6", "#b9561fe6"].flatMap((face, count, all) =>
  [false, true].map((cover) => {
    const hindrance = arena.hindrance.replace("{}", count) + (count === all.length - 1 ? " or more" : "");
    const name = ["seen", count && hindrance, cover && "in cover"].filter(Boolean).join(", ");
    return { name, face: cover && !count ? "#9fd4f7" : face, striped: cover };
  }),
);
const WARM = ["#fff7c9", "#fee08b", "#fdb455", "#ee8330", "#c4561a", "#86330f"];
const COOL = ["#e3eefa", "#b9d6ef", "#86b9e0", "#5197cd", "#2671b2", "#114a87"];

const figure = (number) => number.toLocaleString("en");
const percent = (share) => `${+(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
const countOf = (items, test) => items.reduce((sum, item) => sum + Boolean(test(item)), 0);
const sumOf = (numbers) => numbers.reduce((sum, number) => sum + number, 0);

function lookOf({ visible, cover, count }) {
  return visible ? SEEN[2 * Math.min(count, SEEN.length / 2 - 1) + cover] : HIDDEN;
}

function plainPaint() {
  const tally = (positions) => `${figure(positions.length)} positions`;
  return { looks: [], signs: [], legend: [], tally, summary: "Click or tap a position to see what it sees." };
}

const messagePaint = (summary) => ({ ...plainPaint(), summary });

/** The paint for an attacker that has no room. It takes no shot, so no position is hidden from it. */
function noRoomPaint(from) {
  return messagePaint(`The attacker has no room to stand at ${arena.labels[from]}.`);
}

function sightPaint(matrix, from) {
  if (!matrix.attacker.fits[from]) return noRoomPaint(from);
  const roomy = (positions) => countOf(positions, (to) => matrix.target.fits[to]);
  const answers = POSITIONS.map((to) => matrix.answer(from, to));
  const seen = (positions) => countOf(positions, (to) => answers[to].visible);
  const covered = countOf(answers, (answer) => answer.cover);
  return {
    looks: answers.map((answer, to) => (matrix.target.fits[to] ? lookOf(answer) : NO_ROOM)),
    signs: answers.map((answer) => (answer.modifier ? answer.signed : "")),
    legend: [...SEEN, HIDDEN, NO_ROOM],
    tally: (positions) => `${figure(seen(positions))} of ${figure(roomy(positions))} seen`,
    summary:
      `${arena.labels[from]} sees ${figure(seen(POSITIONS))} of ${figure(roomy(POSITIONS))} ` +
      `positions, ${figure(covered)} of them in cover.`,
  };
}

/** For each target, how many attackers pass `test`. */
function columnCounts(test) {
  const counts = new Uint32Array(COUNT);
  for (let from = 0; from < COUNT; from++) {
    for (let to = 0; to < COUNT; to++) if (test(from, to)) counts[to]++;
  }
  return [...counts];
}

/** Part of a paint that colours shares in equal bands, up to the largest. A share of 0 gets the look `none`. */
function graded(shares, colours, none, fits) {
  const band = Math.max(...shares) / colours.length;
  const bands = colours.map((face, n) => ({ name: `up to ${percent(band * (n + 1))}`, face }));
  const look = (share) => (share ? bands[Math.min(Math.ceil(share / band), bands.length) - 1] : none);
  return {
    looks: shares.map((share, to) => (fits[to] ? look(share) : NO_ROOM)),
    signs: shares.map((share) => (share ? percent(share) : "")),
    legend: [none, ...bands, NO_ROOM],
    fillsGaps: true,
    mean: (positions) => percent(sumOf(positions.map((to) => shares[to])) / (countOf(positions, (to) => fits[to]) || 1)),
  };
}

/** The paint of the share of `origins`, a choice from that menu, that see each position. */
function exposurePaint(matrix, origins, attackerAt) {
  let counted = matrix.attacker.zones[origins.zone] ?? matrix.attacker.fits;
  if (origins.key === "from") {
    if (attackerAt < 0) return messagePaint("Place the attacker, to see the exposure from there.");
    counted = counted.map((fits, from) => fits && from === attackerAt);
  }
  const attackers = sumOf(counted);
  if (!attackers) return messagePaint(`The attacker has no room to stand in ${origins.name} on this page.`);
  const source = origins.key === "all" ? origins.name : origins.key === "from" ? arena.labels[attackerAt] : `the positions in ${origins.name}`;
  const shares = columnCounts((from, to) => counted[from] && matrix.answer(from, to).visible).map((n) => n / attackers);
  const paint = graded(shares, WARM, { name: "seen by none", face: FOG }, matrix.target.fits);
  return {
    ...paint,
    note: (to) => (matrix.target.fits[to] ? `seen by ${percent(shares[to])} of ${source}` : NO_ROOM.name),
    tally: (positions) => `${paint.mean(positions)} on average`,
    summary: `A position is seen by ${paint.mean(POSITIONS)} of ${source} on average.`,
  };
}

/** A name for `matrix`, made of the rules or units in which it differs from `other`. */
function nameBeside(matrix, other) {
  const differing = FIRST.filter((key) => matrix[key] !== other[key]);
  const name = (key) => (key === "rules" ? "" : `${key}: `) + matrix[key].name;
  return differing.map(name).join("; ") || matrix.rules.name;
}

function differencePaint(first, second, from) {
  if (FIRST.every((key) => first[key] === second[key])) return messagePaint("Both sides are the same. Choose other rules or units to compare with.");
  const names = [nameBeside(first, second), nameBeside(second, first)];
  const fits = first.target.fits.map((fit, to) => fit & second.target.fits[to]);
  const placed = (from) => first.attacker.fits[from] && second.attacker.fits[from];
  if (from < 0) {
    const differs = (from, to) => !sameAnswer(first.answer(from, to), second.answer(from, to));
    const counts = columnCounts((from, to) => placed(from) && fits[to] && differs(from, to));
    const none = { name: "no difference", face: "#ffffff99" };
    const paint = graded(counts.map((n) => n / COUNT), COOL, none, fits);
    return {
      ...paint,
      note: (to) => (fits[to] ? `differs for ${figure(counts[to])} attackers` : NO_ROOM.name),
      tally: (positions) => `${paint.mean(positions)} differ`,
      summary: `${names.join(" against ")}: ${figure(sumOf(counts))} shots differ. Place an attacker to see which.`,
    };
  }
  if (!placed(from)) return noRoomPaint(from);
  const lost = { name: `seen only with ${names[0]}`, face: "#ee7f33", sign: "−" };
  const gained = { name: `seen only with ${names[1]}`, face: "#3f9be0", sign: "+" };
  const altered = { name: "cover or modifier differs", face: "#f5dc3c", sign: "≠" };
  const both = { name: "seen with both", face: "#fffdf0cc" };
  const neither = { name: "seen with neither", face: FOG };
  const looks = POSITIONS.map((to) => {
    if (!fits[to]) return NO_ROOM;
    const [a, b] = [first.answer(from, to), second.answer(from, to)];
    if (a.visible !== b.visible) return a.visible ? lost : gained;
    if (!a.visible) return neither;
    return sameAnswer(a, b) ? both : altered;
  });
  const [losses, gains, others] = [lost, gained, altered].map((look) => figure(countOf(looks, (each) => each === look)));
  return {
    looks,
    signs: looks.map((look) => look.sign ?? ""),
    legend: [lost, gained, altered, both, neither, NO_ROOM],
    tally: (positions) => `${figure(countOf(positions, (to) => looks[to].sign))} differ`,
    summary: `From ${arena.labels[from]}, ${names[1]} gains ${gains} positions, loses ${losses} and changes ${others}.`,
  };
}
