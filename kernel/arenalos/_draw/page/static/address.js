// The view, which is all that the reader has chosen, and the address that holds it, such as
// #from=0610@8&to=0512@4&rules=diagram

/** Each menu's key in the address, and what it chooses among. */
const MENUS = {
  rules: arena.choices.rules,
  attacker: arena.choices.attacker,
  target: arena.choices.target,
  versus: arena.choices.rules,
  "versus-attacker": arena.choices.attacker,
  "versus-target": arena.choices.target,
};
const SHOWS = ["sight", "exposure", ...(arena.matrices.length > 1 ? ["difference"] : [])];

/** The view. Its positions, storey and menu choices are indices, with -1 for no position. Its
 * `zoom` is null while the whole map is shown. */
const view = {};

/** The view that an empty address stands for. */
function plainView() {
  const plain = { from: -1, to: -1, show: "sight", storey: 0, zoom: null };
  for (const key in MENUS) plain[key] = 0;
  // By default, a difference compares the first two choices of the first menu that has two.
  const second = ["versus", "versus-attacker", "versus-target"].find((key) => MENUS[key].length > 1);
  if (second) plain[second] = 1;
  return plain;
}

/** Set the view from the address. Returns the parts of it that name something not on this page. */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1) || arena.opening);
  const lacking = [];
  const read = (key, find) => {
    if (!given.get(key)) return;
    const found = find(given.get(key));
    if (found === -1) lacking.push(`${key}=${given.get(key)}`);
    else view[key] = found;
  };
  Object.assign(view, plainView());
  read("from", positionNamed);
  read("to", positionNamed);
  for (const key in MENUS) read(key, (text) => MENUS[key].findIndex((each) => each.key === text));
  if (given.has("versus") && SHOWS.includes("difference")) view.show = "difference";
  read("show", (text) => (SHOWS.includes(text) ? text : -1));
  view.storey = arena.storeyOf[view.from] ?? 0;
  read("storey", (text) => arena.storeys.findIndex((each) => String(each.number) === text));
  read("zoom", (text) => {
    const [times, x, y] = text.split(",").map(Number);
    return [times, x, y].every(Number.isFinite) ? limitedZoom(times, x, y) : -1;
  });
  return lacking;
}

/** The address of the view, which leaves out whatever is as in the plain view. */
function address() {
  const plain = plainView();
  const parts = {};
  for (const end of ["from", "to"]) if (view[end] >= 0) parts[end] = arena.labels[view[end]];
  for (const key in MENUS) {
    const inUse = view.show === "difference" || !key.startsWith("versus");
    if (inUse && view[key] !== plain[key]) parts[key] = MENUS[key][view[key]].key;
  }
  if (view.show !== plain.show) parts.show = view.show;
  if (view.storey !== (arena.storeyOf[view.from] ?? 0)) parts.storey = arena.storeys[view.storey].number;
  if (view.zoom) parts.zoom = [view.zoom.times, view.zoom.x, view.zoom.y].map((n) => +n.toFixed(2));
  const legible = (text) => encodeURIComponent(text).replace(/%(40|2C|3D)/g, decodeURIComponent);
  const text = Object.entries(parts).map(([key, value]) => `${key}=${legible(value)}`).join("&");
  // An empty address would bring back the view that the page was made to open at.
  return "#" + (text || (Object.keys(arena.opening).length ? "show=sight" : ""));
}

let addressTimer;

function writeAddress() {
  if (location.protocol === "about:") return; // a notebook's frame has no address
  clearTimeout(addressTimer); // Browsers limit how often an address may change, so wait for a drag to pause.
  addressTimer = setTimeout(() => history.replaceState(null, "", address()), 100);
}
