// The view, and the address that holds it: #from=0610@8&to=0512@4&rules=diagram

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

/** Positions, storeys and choices are indices, with -1 for none. `zoom` is null for the whole map. */
const view = {};

function plainView() {
  const plain = { from: -1, to: -1, show: "sight", storey: 0, zoom: null };
  for (const key in MENUS) plain[key] = 0;
  // A difference starts from the first menu that has a second choice.
  const second = ["versus", "versus-attacker", "versus-target"].find((key) => MENUS[key].length > 1);
  if (second) plain[second] = 1;
  return plain;
}

/** Set the view from the address. Returns what the address names and this page lacks. */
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
  clearTimeout(addressTimer); // Browsers limit how often it may change, and a drag would pass that.
  addressTimer = setTimeout(() => history.replaceState(null, "", address()), 100);
}
