"""What a study found, in plain sentences."""

from collections.abc import Iterator, Sequence

from arenalos._compare.comparison import Comparison
from arenalos._compare.formats import percent, summed
from arenalos._compare.results import TOTALS, Spread, Variant
from arenalos._core.rules.hexes import differ_only_in_movement
from arenalos._core.traits import TRAITS


def sentences(
    total: Comparison, spread: Sequence[Spread], arenas: Sequence[Comparison], failed: int
) -> Iterator[str]:
    """A paragraph on the first variant, and one on each of the others."""
    first, game = total.variants[0], TRAITS[total.grid]
    within = "" if total.max_range is None else f" within {total.max_range:g} {game.distance_unit}"
    rules = "their own rules" if first.name == "own" else first.name
    opening = f"On {total.arena}, {percent(first.share)} of pairs{within} have sight under {rules}."
    yield opening + (f" That leaves out {failed:,} that failed." if failed else "")

    for n, variant in enumerate(total.variants[1:], 1):
        if all(differ_only_in_movement(a.variants[0].rules, a.variants[n].rules) for a in arenas):
            yield f"{variant.name} differs only in movement, which is not compared."
        elif not any(getattr(variant, key) for key in TOTALS[1:]):
            yield f"{variant.name} changes nothing."
        else:
            parts = _sight(variant, first, total), _modifiers(variant, first), _arenas(spread[n])
            yield " ".join(filter(None, parts))


def _sight(variant: Variant, first: Variant, total: Comparison) -> str:
    if not variant.gained + variant.lost:
        return f"{variant.name} changes no line of sight."
    whole = _gains_and_losses(variant.gained, variant.lost, first.visible, " of that sight")
    game = TRAITS[total.grid]
    if total.max_range is not None or variant.by_range[-1].range <= game.long_range:
        return f"{variant.name} {whole}."
    near = summed(0, [at for at in variant.by_range if at.range <= game.long_range])
    close = _gains_and_losses(near.gained, near.lost, near.visible_before or 0, "")
    return f"{variant.name} {whole}. Within {game.long_range} {game.distance_unit} it {close}."


def _gains_and_losses(gained: int, lost: int, seen: int, of_what: str) -> str:
    said = [
        f"{verb} {percent(count / seen) if seen else f'{count:,} pairs'}"
        for verb, count in (("loses", lost), ("gains", gained))
        if count
    ]
    return " and ".join([said[0] + of_what, *said[1:]]) if said else "gains and loses none"


def _modifiers(variant: Variant, first: Variant) -> str:
    both = first.visible - variant.lost
    counts = ("harder", variant.modifier_up), ("easier", variant.modifier_down)
    said = [f"{percent(count / both)} {how}" for how, count in counts if count]
    return f"Of the shots that both allow, it makes {' and '.join(said)}." if said else ""


def _arenas(spread: Spread) -> str:
    count = len(spread.changes)
    if count == 1 or not any(spread.changes):
        return ""
    counts = ("falls", spread.losing), ("rises", spread.gaining)
    said = " and ".join(f"{verb} on {arenas:,}" for verb, arenas in counts if arenas)
    text = f"Sight {said} of the {count:,} arenas, with a median of {percent(spread.median, '+')}."
    for most in spread.most_affected[:1]:
        text += f" Most affected is {most.arena} ({percent(most.change, '+')})."
    return text
