// The view, which is all that the reader has chosen, and the address that holds it, such as
// #from=0610@8&to=0512@4&rules=diagram

const ENDS = ["from", "to"];
const FIRST = ["rules", "attacker", "target"];
const SECOND = ["versus", "versus-attacker", "versus-target"];

/** Each menu's key in the address, and what it chooses among. */
const MENUS = {
  rules: arena.choices.rules,
  attacker: arena.choices.attacker,
  target: arena.choices.target,
  origins: [
    { key: "all", name: "all positions" },
    ...arena.zones.map((name, zone) => ({ key: `zone:${name}`, name: `the zone ${name}`, zone })),
    { key: "from", name: "the attacker's position" },
  ],
  versus: arena.choices.rules,
  "versus-attacker": arena.choices.attacker,
  "versus-target": arena.choices.target,
};
const SHOWS = ["sight", "exposure", ...(arena.cases.length > 1 ? ["difference"] : [])];
const ADDRESS_KEYS = [...ENDS, ...Object.keys(MENUS), "show", "storey", "zoom"];

/** The view. Its positions, storey and menu choices are indices, with -1 for no position and for a
 * second side that is left to `comparedWith`. Its `zoom` is null while the whole map is shown. */
const view = {};

/** The view that an empty address stands for. */
function plainView() {
  const plain = { from: -1, to: -1, show: "sight", storey: 0, zoom: null };
  for (const key in MENUS) plain[key] = SECOND.includes(key) ? -1 : 0;
  return plain;
}

/** The rules and units of a difference's second side. What the reader has not chosen is as on the
 * first side. With nothing chosen one thing differs: the first that changes an answer, if any does. */
function comparedWith() {
  const first = FIRST.map((key) => view[key]);
  if (SECOND.some((key) => view[key] >= 0)) return SECOND.map((key, n) => (view[key] < 0 ? first[n] : view[key]));
  const others = FIRST.flatMap((key, menu) =>
    [...MENUS[key].keys()].filter((n) => n !== first[menu]).map((n) => first.map((own, m) => (m === menu ? n : own))),
  );
  const cellsFor = (choices) => arena.matrices[caseOf(choices)[0]].cells;
  return others.find((choices) => cellsFor(choices) !== cellsFor(first)) ?? others[0];
}

const usualStorey = () => arena.storeyOf[view.to] ?? arena.storeyOf[view.from] ?? 0;

/** Set the view from the address. Returns how each end was read, and a sentence for each other part
 * that cannot be followed. */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1) || arena.opening);
  const faults = [];
  for (const key of new Set(given.keys())) {
    const said = `${key}=${given.get(key)}`;
    if (!ADDRESS_KEYS.includes(key)) faults.push(`The link says ${said}, but the only keys are ${ADDRESS_KEYS.join(", ")}.`);
    else if (new Set(given.getAll(key)).size > 1) faults.push(`The link gives ${key} more than once.`);
  }
  const choose = (key, names) => {
    const found = names.indexOf(given.get(key));
    if (given.has(key) && found < 0) faults.push(`The link says ${key}=${given.get(key)}, but this page has only ${names.join("; ")}.`);
    return found < 0 ? undefined : found;
  };
  Object.assign(view, plainView());
  const ends = {};
  for (const end of ENDS) {
    const text = given.get(end) ?? "";
    ends[end] = { text, ...readPlace(text) };
    view[end] = ends[end].position;
  }
  for (const key in MENUS) view[key] = choose(key, MENUS[key].map((each) => each.key)) ?? view[key];
  if (view.origins) view.show = "exposure";
  if (SECOND.some((key) => view[key] >= 0) && SHOWS.includes("difference")) view.show = "difference";
  view.show = SHOWS[choose("show", SHOWS)] ?? view.show;
  view.storey = choose("storey", arena.storeys.map((each) => String(each.number))) ?? usualStorey();
  if (given.has("zoom")) {
    const numbers = given.get("zoom").split(",").map(Number);
    if (numbers.length === 3 && numbers.every(Number.isFinite)) view.zoom = limitedZoom(...numbers);
    else faults.push(`The link says zoom=${given.get("zoom")}, but that takes three numbers.`);
  }
  return { ends, faults };
}

/** The parts of the address that say which question is asked, and not how the map is looked at. */
function question() {
  const plain = plainView();
  const parts = {};
  for (const end of ENDS) if (view[end] >= 0) parts[end] = arena.labels[view[end]];
  for (const key in MENUS) {
    const show = SECOND.includes(key) ? "difference" : key === "origins" ? "exposure" : view.show;
    if (show === view.show && view[key] !== plain[key]) parts[key] = MENUS[key][view[key]].key;
  }
  if (view.show !== plain.show) parts.show = view.show;
  return parts;
}

/** The address of the view, which leaves out whatever is as in the plain view. */
function address() {
  const parts = question();
  if (view.storey !== usualStorey()) parts.storey = arena.storeys[view.storey].number;
  if (view.zoom) parts.zoom = [view.zoom.times, view.zoom.x, view.zoom.y].map((n) => +n.toFixed(2));
  const legible = (text) => encodeURIComponent(text).replace(/%(40|2C|3D|3A)/g, decodeURIComponent);
  const text = Object.entries(parts).map(([key, value]) => `${key}=${legible(value)}`).join("&");
  // An empty address would bring back the view that the page was made to open at.
  return "#" + (text || (Object.keys(arena.opening).length ? "show=sight" : ""));
}

let addressTimer;
let askedLast; // the question of the current entry in the browser's history

/** Note that the view is the one in the address, so that it gets no second entry in the history. */
function adoptAddress() {
  clearTimeout(addressTimer);
  askedLast = JSON.stringify(question());
}

/** Put the view in the address. A new question is a new entry in the history, for Back and Forward. */
function writeAddress() {
  if (location.protocol === "about:") return; // a notebook's frame has no address
  const [before, text] = [askedLast, address()];
  adoptAddress();
  if (askedLast !== before) return history.pushState(null, "", text);
  // Browsers limit how often an address may change, so wait for a drag to pause.
  addressTimer = setTimeout(() => history.replaceState(null, "", text), 100);
}
