// The words beside the map. Names come from files, so they only ever go into text nodes.

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function verdictOf(matrix, from, to) {
  if (!matrix.attacker.fits[from]) return "No room for the attacker";
  if (!matrix.target.fits[to]) return "No room for the target";
  const { visible, cover } = matrix.answer(from, to);
  return visible ? (cover ? "Visible, in cover" : "Visible, no cover") : "No line of sight";
}

function termsOf(matrix, from, to) {
  const { visible, signed } = matrix.answer(from, to);
  const range = matrix.range(from, to).toFixed(Math.log10(arena.rangeSteps));
  const unit = range === "1" ? arena.rangeUnit.replace(/es$/, "") : arena.rangeUnit;
  return `range ${range} ${unit}` + (visible ? `, modifier ${signed}` : "");
}

const hasRoom = (matrix, from, to) => matrix.attacker.fits[from] && matrix.target.fits[to];

function verdictCard(matrix, from, to) {
  const answer = matrix.answer(from, to);
  const unlike = matrix.attacker.key !== matrix.target.key;
  const end = (n, unit) => arena.labels[n] + (unlike ? ` (${unit.name})` : "");
  const card = element(
    "div",
    swatch([hasRoom(matrix, from, to) ? lookOf(answer) : NO_ROOM]),
    element("small", `${end(from, matrix.attacker)} → ${end(to, matrix.target)}`),
    element("b", verdictOf(matrix, from, to)),
    element("span", termsOf(matrix, from, to)),
  );
  card.className = "verdict";
  const needsReason = hasRoom(matrix, from, to) && (!answer.visible || answer.cover || answer.count);
  const sentences = matrix.reasons(from, to).map((reason) => reason.words);
  card.append(element("p", sentences.join(" ") || (needsReason ? matrix.unexplained : "")));
  return card;
}

/** Show a shot's verdict both ways in each matrix, and the command that explains it in the first. */
function showShot(matrices, from, to) {
  const whole = from >= 0 && to >= 0;
  byId("explain").hidden = !whole;
  byId("verdicts").replaceChildren();
  if (!whole) return;
  matrices.forEach((matrix, n) => {
    if (matrices.length > 1) byId("verdicts").append(element("h2", nameBeside(matrix, matrices[1 - n])));
    byId("verdicts").append(verdictCard(matrix, from, to), verdictCard(matrix.back, to, from));
  });
  const { rules, attacker, target } = matrices[0];
  const words = [arena.command, arena.labels[from], arena.labels[to], rules.option, attacker.option, target.option];
  byId("command").textContent = words.filter(Boolean).join(" ");
  byId("copy").textContent = "Copy";
}

/** Show what is wrong, and scroll to it if any of it is news. */
function showProblems(sentences) {
  const box = byId("problem");
  const shown = [...box.children].map((each) => each.textContent);
  if (sentences.join() === shown.join()) return;
  box.replaceChildren(...sentences.map((sentence) => element("p", sentence)));
  if (sentences.some((sentence) => !shown.includes(sentence))) box.scrollIntoView({ block: "nearest" });
}

async function copyCommand() {
  getSelection().selectAllChildren(byId("command"));
  try {
    await navigator.clipboard.writeText(byId("command").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Selected"; // the browser denies this page the clipboard
  }
}

/** Fill the legend with the paint and the terrain that are on the map, and no more. */
function showLegend(paint, storey) {
  const entry = (name, looks) => element("li", swatch(looks), name);
  const used = paint.legend.filter((look) => paint.looks.includes(look) || (look === NO_ROOM && paint.fillsGaps && arena.storeys[storey].noRoom));
  byId("legend").replaceChildren(...used.map((look) => entry(look.name + (look.sign ? ` (${look.sign})` : ""), [look])));
  const { paths } = arena.storeys[storey];
  const names = [...new Set(paths.map((look) => look.name))].filter(Boolean);
  byId("terrain").replaceChildren(...names.map((name) => entry(name, paths.filter((look) => look.name === name))));
}

/** Show a few lines over a position or `below` it, within the map's edges. Position -1 hides them. */
function showTip(lines, camera, position, below) {
  const tip = byId("tip");
  tip.hidden = position < 0;
  if (tip.hidden) return;
  tip.textContent = lines.filter(Boolean).join("\n");
  const [x, y] = camera.pixel(arena.spots[position]);
  const gap = 0.5 * arena.step * camera.scale + 10;
  const above = y - gap - tip.offsetHeight;
  tip.style.left = `${clamp(x - tip.offsetWidth / 2, 0, camera.width - tip.offsetWidth)}px`;
  const fitsBelow = y + gap + tip.offsetHeight <= camera.height;
  tip.style.top = `${above < 0 || (below && fitsBelow) ? y + gap : above}px`;
  tip.hidden = x < 0 || y < 0 || x > camera.width || y > camera.height;
}
