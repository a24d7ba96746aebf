"""The page in headless Chromium, against the matrix."""

import dataclasses
import random
import re
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import Model, Unit, plot, tabletop
from arenalos._api.games import checked_query
from arenalos._cli.main import main
from arenalos._draw.games import map_of

pytest.importorskip("playwright", reason="the page's tests need Playwright")

from tests.page.browser import CHROMIUM, DESKTOP, PHONE, Reader, chromium

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH or in $CHROMIUM")

FACTORY = arenalos.load("factory")
TABLE = arenalos.load("tournament", grid_step=3)
VARIANTS = ["two-segment", "geometric", "diagram"]
_DICE = np.random.default_rng(1)
WOODS = arenalos.from_arrays(_DICE.integers(0, 3, (7, 6)), woods=_DICE.choice([0, 0, 1, 2], (7, 6)))

# Sets each address in turn, and reads the verdicts that it brings.
READ_SHOTS = """async (addresses) => {
  const found = [];
  for (const address of addresses) {
    const done = new Promise((resolve, reject) => {
      const check = () => document.body.getAttribute("aria-busy") === "false" && resolve();
      new MutationObserver(check).observe(document.body, { attributes: true });
      setTimeout(reject, 30000, `no answer for ${address}`);
    });
    location.hash = address;
    await done;
    const parts = document.querySelectorAll("#summary, .verdict b, .verdict span");
    found.push([...parts].map((part) => part.textContent));
  }
  return found;
}"""


@pytest.fixture(scope="module")
def readers():
    with chromium() as browser:
        yield Reader(browser, DESKTOP), Reader(browser, PHONE)


@pytest.fixture
def reader(readers, request):
    chosen = readers["phone" in request.node.name]
    chosen.faults.clear()
    yield chosen
    assert chosen.faults == []


@pytest.fixture(scope="module")
def factory(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "factory.html"
    plot.page(FACTORY, rules=VARIANTS, targets=[Unit(), Unit(height=1)]).save(path)
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "table.html"
    words = f"show tournament --grid-step 3 --rules house --exposure --from west -o {path}"
    assert CliRunner().invoke(main, words.split()).exit_code == 0
    return path


def pixel(reader, label):
    """Where a position of the Factory is, with the whole map in view."""
    box = reader.tab.locator("#map").bounding_box()
    low, high = FACTORY.coordinates[:, :2].min(axis=0), FACTORY.coordinates[:, :2].max(axis=0)
    size = np.array([box["width"], box["height"]])
    offset = FACTORY.coordinates[FACTORY.index(label), :2] - (low + high) / 2
    return (box["x"], box["y"]) + size / 2 + offset * min(size / (high - low + (1.3, 1.14)))


def wait_for_address(reader, pattern):
    reader.tab.wait_for_url(re.compile(pattern), wait_until="commit")


@pytest.mark.parametrize(
    ("arena", "variants", "attacker", "target"),
    [
        (FACTORY, ["two-segment", "geometric"], Unit(), Unit(height=1)),
        (WOODS, ["total-warfare", "master-rules"], Unit(height=1), Unit()),
        (TABLE, ["house", "10th"], Model(), Model(base=1, height=1)),
    ],
    ids=["factory", "woods", "table"],
)
def test_each_shot_reads_as_the_matrix_has_it(reader, tmp_path, arena, variants, attacker, target):
    plot.page(arena, rules=variants, attackers=attacker, targets=target).save(tmp_path / "a.html")
    reader.open(tmp_path / "a.html")
    dice, labels, addresses, expected = random.Random(2), arena.labels, [], []
    for rules in variants:
        keywords = {"rules": rules, "attacker": attacker, "target": target}
        los = arenalos.los_matrix(arena, **keywords)
        returned = keywords | {"attacker": target, "target": attacker}
        back = arenalos.los_matrix(arena, **returned)
        one_way = los.visible & ~los.visible.T
        by_unit = (back.visible != los.visible).T
        for kind in los.cover, los.modifier > 0, ~los.visible, los.visible, one_way, by_unit:
            for a, b in dice.sample(np.argwhere(kind).tolist(), min(2, kind.sum())):
                addresses.append(
                    f"from={labels[a]}&to={labels[b]}&rules={rules}&zoom=1,{len(expected)},0"
                )
                expected.append(
                    [
                        f"{labels[a]} sees {los.visible[a].sum()} of {len(labels)} positions, "
                        f"{los.cover[a].sum()} of them in cover.",
                        *verdict(arena, los, a, b, keywords),
                        *verdict(arena, back, b, a, returned),
                    ]
                )
    assert reader.tab.evaluate(READ_SHOTS, addresses) == expected


def verdict(arena, los, a, b, keywords):
    if arena is TABLE:
        inches = arenalos.line_of_sight(arena, a, b, **keywords).range
        terms, modifier = f"range {inches:.2f} inches", -int(los.modifier[a, b])
    else:
        hexes = arena.ranges([a], [b]).item()
        terms, modifier = f"range {hexes} hex" + "es" * (hexes != 1), f"+{los.modifier[a, b]}"
    if not los.visible[a, b]:
        return "No line of sight", terms
    return f"Visible, {'in' if los.cover[a, b] else 'no'} cover", f"{terms}, modifier {modifier}"


def test_a_click_shows_every_storey_and_the_pointer_a_shot(reader, factory):
    reader.open(factory)
    reader.tab.mouse.click(*pixel(reader, "1414"))
    seen = arenalos.los_matrix(FACTORY).row("1414@0").visible
    counts = [int(text.split()[0]) for text in reader.text("#storeys span")]
    level = FACTORY.coordinates[:, 2]
    assert counts == [seen[on].sum() for on in (level < 4, level == 4, level == 8)]
    reader.tab.click("#storeys button:nth-child(2)")
    reader.tab.mouse.move(*pixel(reader, "0512@4"))
    assert reader.text("#command") == ["arenalos los ARENA 1414@0 0512@4"]


def test_the_map_is_painted_as_the_row_has_it(reader, factory):
    reader.open(factory, "#from=1414@0")
    row, box = arenalos.los_matrix(FACTORY).row("1414@0"), reader.tab.locator("#map").bounding_box()
    whole = [n for n, label in enumerate(FACTORY.labels) if re.fullmatch(r"\d{4}@0", label)][::3]
    spots = [(pixel(reader, FACTORY.labels[n]) - (box["x"] + 12, box["y"])).tolist() for n in whole]
    read = "spots => spots.map(s => [...scenery.getContext('2d').getImageData(...s, 1, 1).data])"
    red, _, blue, _ = np.array(reader.tab.evaluate(read, spots)).T
    yellow = (red > 200) & (red - blue > 60)
    assert (yellow == (row.visible & ~row.cover)[whole]).mean() > 0.95  # symbols hide a few


def test_exposure_and_differences(reader, factory):
    first, second = (arenalos.los_matrix(FACTORY, rules=r) for r in ("two-segment", "geometric"))
    reader.open(factory, "#show=exposure")
    assert f"seen by {first.visible.mean():.0%} of all" in reader.text("#summary")[0]
    reader.tab.check("[value=difference]")
    reader.tab.select_option("#versus", "geometric")
    differing = (first.cells != second.cells) | (first.modifier != second.modifier)
    assert f"{differing.sum():,} shots differ" in reader.text("#summary")[0]
    reader.open(factory, "#from=0710@8&versus=geometric")
    was, now = (los.row("0710@8").visible for los in (first, second))
    assert f"gains {sum(now > was)} positions, loses {sum(now < was)}" in reader.text("#summary")[0]


def test_the_address_opens_the_same_view(reader, factory):
    reader.open(factory, "#from=0610@8&to=0512@4")
    reader.tab.select_option("#rules", "diagram")
    reader.tab.select_option("#target", index=1)
    reader.tab.click("#storeys button")
    reader.tab.click("#zoom-in")
    reader.tab.mouse.move(500, 400)
    reader.tab.mouse.down()
    reader.tab.mouse.move(560, 420)
    reader.tab.mouse.up()
    reader.tab.mouse.move(0, 0)
    wait_for_address(reader, r"#from=0610@8&to=0512@4&rules=diagram&target=.*storey=0&zoom=1.5,7\.")
    address, before = "#" + reader.tab.url.partition("#")[2], reader.text("aside")
    reader.open(factory, address)
    assert reader.text("aside") == before and "height=1" in before[0]
    reader.open(factory, "#from=9999&to=0512&rules=<b>")
    assert reader.ends() == ("9999", "0512@0")
    assert re.search("rules=<b>.*9999 is off the map", reader.text("#problem")[0])


def test_the_keyboard_alone(reader, factory):
    reader.open(factory, "#from=0512@0")
    for key in "Tab", "Tab", "ArrowDown", "Enter", "ArrowDown", "t":
        reader.tab.keyboard.press(key)
    assert reader.ends() == ("0513@0", "0514@0")
    reader.tab.keyboard.press("PageUp")
    assert reader.text("[aria-pressed=true] b") == ["Storey 1, level 4"]
    reader.tab.keyboard.press("Escape")
    assert reader.ends() == ("", "")


def test_taps_on_a_phone(reader, factory):
    reader.open(factory)
    for label in "1414", "0816":
        reader.tab.touchscreen.tap(*pixel(reader, label))
        reader.wait()
    assert [label[:4] for label in reader.ends()] == ["1414", "0816"]
    assert reader.tab.evaluate("document.documentElement.scrollWidth") == 360


def test_the_command_explains_the_shot_that_is_shown(reader, tmp_path):
    words = "show factory --destroy 0613@0 --rules diagram,blocking_points=4,cover_modifier=2"
    words += " --target vehicle --from 0713 --to 0513 -o"
    assert CliRunner().invoke(main, [*words.split(), str(tmp_path / "a.html")]).exit_code == 0
    reader.open(tmp_path / "a.html")
    command = shlex.split(reader.text("#command")[0])
    assert " ".join(command[:7]) == "arenalos los factory --destroy 0613@0 0713@0 0513@0"
    said = CliRunner().invoke(main, command[1:]).stdout
    assert "cover_modifier=2" in said and "blocking_points=4" in said
    assert reader.text(".verdict b")[0].lower() in said


def test_names_stay_text_in_a_notebook_too(reader, tmp_path):
    name = "</script></title><img src=x onerror=alert(1)>$title\"'&amp;"
    zone = tabletop.Zone(name=name, outline=[(0, 0), (2, 0), (2, 6)])
    table = dataclasses.replace(arenalos.Table(size=(6, 6), zones=[zone]), name=name)
    page = plot.page(table, rules={name: "house"})
    (tmp_path / "cell.html").write_text(page._repr_html_(), "utf-8")
    reader.tab.goto((tmp_path / "cell.html").as_uri())
    frame = reader.tab.frame_locator("iframe")
    frame.locator("body[aria-busy=false]").wait_for()
    assert frame.locator("h1, #rules option").all_text_contents() == [name, name]
    assert frame.locator("img").count() == 0
    frame.locator("#from").fill("2, 2")
    frame.locator("#from").press("Enter")
    frame.get_by_text("2,2@0 sees 25 of 25").wait_for()


def type_in(reader, end, text):
    reader.tab.fill(f"#{end}", text)
    reader.tab.press(f"#{end}", "Enter")


def is_on_screen(reader, selector):
    box, screen = reader.tab.locator(selector).bounding_box(), reader.tab.viewport_size
    right, bottom = box["x"] + box["width"], box["y"] + box["height"]
    return min(box["x"], box["y"], screen["width"] - right, screen["height"] - bottom) > -1


def test_the_shot_back_is_the_targets(reader, factory):
    reader.open(factory, "#from=1617@0&to=1013@0&target=height=1")
    assert arenalos.line_of_sight(FACTORY, "1013@0", "1617@0", attacker=Unit(height=1)).visible
    assert reader.text(".verdict b")[1].startswith("Visible")
    assert reader.text(".verdict small")[1].startswith("1013@0 (vehicle, height 1) → 1617@0 (Mech")


def test_every_matrix_has_its_own_reasons(reader, factory):
    reader.open(factory)
    dice, indices = np.random.default_rng(4), np.arange(len(FACTORY.labels))
    addresses, expected = [], []
    for rules, height in ("two-segment", 1), ("diagram", 2), ("diagram", 1):
        ways = []
        for one, other in (Unit(), Unit(height=height)), (Unit(height=height), Unit()):
            query = checked_query(FACTORY, rules=rules, attacker=one, target=other)
            ways += map_of(FACTORY).reasons(query, indices, query.matrix().cells)
        for a, b in dice.choice(indices, (6, 2)):
            ends = f"from={FACTORY.labels[a]}&to={FACTORY.labels[b]}"
            addresses.append(f"{ends}&rules={rules}" + "&target=height=1" * (height == 1))
            expected.append(
                [
                    " ".join(way.reasons[n].words for n in way.lists[way.numbers[shot]])
                    for way, shot in zip(ways, [(a, b), (b, a)], strict=True)
                ]
            )
    read = READ_SHOTS.replace("#summary, .verdict b, .verdict span", ".verdict p")
    assert reader.tab.evaluate(read, addresses) == expected


def test_a_cause_is_named_and_marked_on_the_targets_storey(reader, factory):
    reader.open(factory, "#from=0710@8&to=0703@0")
    assert reader.text(".verdict p")[0].startswith("Blocked by the fuel tank in 0704")
    assert reader.text("[aria-pressed=true] b")[0].startswith("Ground")
    box = reader.tab.locator("#map").bounding_box()
    spot = (pixel(reader, "0704") - (box["x"], box["y"])).tolist()
    read = "spot => [...marks.getContext('2d').getImageData(...spot, 1, 1).data]"
    assert reader.tab.evaluate(read, spot) == [0xD5, 0x5E, 0, 255]
    reader.open(factory, "#from=0713&to=1509@8")
    assert reader.text(".verdict p")[0].count("The line is cut in") == 2


def test_a_function_says_that_it_has_no_reasons(reader, tmp_path):
    def blind(arena, attacker, target):
        los = arenalos.los_matrix(arena, attacker=attacker, target=target)
        return los.replace(visible=np.eye(len(arena.labels), dtype=bool))

    plot.page(WOODS, rules=blind).save(tmp_path / "a.html")
    reader.open(tmp_path / "a.html", "#from=0101&to=0102")
    assert "a function" in reader.text(".verdict p")[0]


def test_the_boxes_and_the_verdict_are_of_one_shot(reader, factory):
    reader.open(factory, "#from=1414")
    reader.tab.mouse.move(*pixel(reader, "0816"))
    assert reader.ends()[1] == "0816@0"
    type_in(reader, "to", "1205")
    reader.tab.mouse.move(*pixel(reader, "0817"))
    assert reader.text(".verdict small")[0] == " → ".join(reader.ends()) == "1414@0 → 1205@2"
    type_in(reader, "from", "0612")
    type_in(reader, "to", "0101")
    assert "0612w or 0612e" in reader.text("#problem")[0] and not reader.text(".verdict")
    assert reader.ends() == ("0612", "0101@0")
    reader.tab.mouse.click(*pixel(reader, "0816"))
    assert reader.ends() == ("0816@0", "0101@0") and reader.text("#problem") == [""]


@pytest.mark.parametrize("part", ["rule=geometric", "rules=geo", "zoom=2", "to=0101", "storey="])
def test_a_link_that_cannot_be_followed_gives_no_verdict(reader, factory, part):
    reader.open(factory, f"#from=0710@8&to=0703@0&{part}")
    assert part.partition("=")[0] in reader.text("#problem")[0]
    assert not reader.text(".verdict") and "sees" not in reader.text("#summary")[0]
    reader.tab.click("#go-on")
    assert reader.text(".verdict") and reader.text("#problem") == [""]


def test_on_a_phone_a_tap_after_an_attacker_places_the_target(reader, factory):
    for address in "#from=1414", "":
        reader.open(factory, address)
        if not address:
            type_in(reader, "from", "1414")
            reader.tab.fill("#to", "07")
            reader.tab.evaluate("scrollTo(0, 0)")
        reader.tab.touchscreen.tap(*pixel(reader, "0816"))
        assert reader.ends() == ("1414@0", "0816@0")
    reader.tab.tap("[value=from]")
    reader.tab.touchscreen.tap(*pixel(reader, "1414") + np.array([0, 60]))
    assert reader.ends()[0] != "1414@0" and reader.ends()[1] == "0816@0"


def test_a_difference_begins_with_one_change(reader, factory):
    reader.open(factory, "#rules=geometric&target=height=1&show=difference")
    assert reader.text("#summary")[0].startswith("geometric against two-segment:")
    reader.tab.select_option("#versus", "diagram")
    reader.tab.select_option("#rules", "diagram")
    assert reader.text("#summary")[0].startswith("diagram against two-segment:")
    reader.open(factory, "#versus-target=height=1")
    assert reader.text("#summary")[0].startswith("target: Mech, height 2 against target: vehicle")


def test_back_and_forward_step_through_shots(reader, factory):
    reader.open(factory, "#from=1414&to=0101")
    for label in "0816", "0512@4":
        type_in(reader, "to", "0612")
        type_in(reader, "to", label)
        reader.tab.click("#zoom-in")
    for step, label in (-1, "0816@0"), (-1, "0101@0"), (2, "0512@4"):
        reader.tab.evaluate(f"history.go({step})")
        reader.tab.locator(".verdict small", has_text=f"→ {label}").wait_for()


def test_the_boxes_take_what_the_command_takes(reader, factory, table):
    reader.open(factory)
    for text in " 0612W ", "0512@+4", "0512@04", "0612e@0":
        type_in(reader, "from", text)
        assert reader.ends()[0] == FACTORY.labels[FACTORY.index(text)]
    for text, words in ("512", "2 digits each"), ("0101w", "write 0101."), ("0512@5", "0512@4"):
        type_in(reader, "from", text)
        assert words in reader.text("#problem")[0]
    reader.open(table)
    for text in "9 21", "(9, 21)", "9.0,21,0", "9,21@0":
        type_in(reader, "from", text)
        assert reader.ends()[0] == TABLE.labels[TABLE.index(text)]
        assert reader.text("#problem") == [""]
    for text, box, words in (
        ("9.5,20.5", "9,21@0", "The nearest is 9,21@0"),
        ("70,1", "70,1", "off the table"),
        ("0612", "0612", "not a place on a table"),
    ):
        type_in(reader, "from", text)
        assert reader.ends()[0] == box and words in reader.text("#problem")[0]


def test_exposure_from_a_zone_or_a_position(reader, table):
    los, inside = arenalos.los_matrix(TABLE), map_of(TABLE).fits(Model(), "west")
    reader.open(table)
    share = los.visible[inside].mean()
    assert f"by {share:.0%} of the positions in the zone west" in reader.text("#summary")[0]
    assert reader.text("#legend li")[-1] == "no room to stand"
    reader.open(table, "#origins=from&from=9,21")
    assert f"by {los.row('9,21@0').visible.mean():.0%} of 9,21@0" in reader.text("#summary")[0]


@pytest.mark.parametrize("size", [(320, 568), (568, 320)])
def test_a_small_phone_has_all_on_its_screen(reader, table, size):
    usual = reader.tab.viewport_size
    reader.tab.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    try:
        reader.open(table, "#origins=zone:west&from=9,21")
        assert all(is_on_screen(reader, each) for each in ("#map", "#legend", "#summary", "#tip"))
        box = reader.tab.locator("#map").bounding_box()
        assert min(box["width"], box["height"]) > 260
        assert reader.tab.evaluate("document.documentElement.scrollWidth") == size[0]
        reader.open(table, "#from=70,1")
        assert is_on_screen(reader, "#problem")
    finally:
        reader.tab.set_viewport_size(usual)


def test_the_map_shows_its_cursor_when_it_gets_the_focus(reader, factory):
    reader.open(factory)
    for _ in range(2):
        reader.tab.keyboard.press("Tab")
    assert reader.tab.is_visible("#tip")
    reader.tab.keyboard.press("Enter")
    assert reader.ends()[0] == reader.text("#tip")[0]
