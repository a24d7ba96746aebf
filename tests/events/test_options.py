import json

import numpy as np
import pytest
from click.testing import CliRunner

import arenalos
from arenalos import events
from arenalos._cli.main import main


def info(line):
    return CliRunner().invoke(main, ["info", *line.split(), "--json"])


def test_options_apply_the_same_events_as_python():
    made = events.turn_wind(arenalos.load("factory"), 6).arena
    made = events.move_lift(made, "small", 8).arena
    made = events.move_lift(made, "large", 4).arena
    made = events.damage(made, "0710", 40).arena
    made = events.destroy(made, "0613@0").arena
    made = events.destroy(made, "east", rng=np.random.default_rng(4)).arena
    made = events.light_fire(made, "0909@8").arena
    made = events.place_smoke(made, "0101", density="light").arena
    result = info(
        "factory --fire 0909@8 --lift small=8 --lift 1812@4 --destroy 0613@0 --destroy east "
        "--seed 4 --damage 0710=40 --smoke 0101=light --wind 6"
    )
    assert json.loads(result.stdout)["fingerprint"] == made.fingerprint
    assert "Bridge hex 0710 has CF 70 left." in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("factory --wind 7", "--wind 7: the wind must be"),
        ("factory --lift small", "write it as --lift LIFT=LEVEL"),
        ("factory --wind 1 --destroy 0101", "--destroy 0101: there is no wall"),
        ("tournament --fire 0101", "--fire 0101: events happen on a hex arena"),
    ],
)
def test_an_impossible_event_is_one_message(line, message):
    result = info(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
