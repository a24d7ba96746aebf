"""Matrices filled by one chosen kernel, to compare with the tracer's."""

import numpy as np

from arenalos import Rules, Unit
from arenalos._hex.model.arena import layout_of
from arenalos._hex.sight import fill
from arenalos._hex.sight.compiled import compiled_for
from arenalos._hex.sight.job import Job
from arenalos._hex.sight.kernel.arrays import UNRESOLVED

MECH = Unit()


def job_of(arena, rows=None, columns=None, rules=None, attacker=MECH, target=MECH, threads=1):
    """`rows` and `columns` are in order. The cells start as rubbish, so none may be left alone."""
    rules = Rules.named(rules) if isinstance(rules, str) else rules or arena.rules
    compiled, positions = compiled_for(arena, rules), layout_of(arena).positions
    attackers, targets = (
        compiled.stand(positions if chosen is None else positions[chosen], unit)
        for chosen, unit in ((rows, attacker), (columns, target))
    )
    cells = np.full((len(attackers.table), len(targets.table)), 0xFD, np.uint8)
    return Job(compiled, attackers, targets, cells, threads, None)


def traced(arena, **options):
    """The cells, by the tracer alone."""
    job = job_of(arena, **options)
    fill.trace_all(job)
    return job.cells


def unresolved(arena, **options):
    """The share of a matrix's cells that the vector kernels leave to the tracer."""
    job = job_of(arena, **options)
    return 1 if fill.fill_with_vectors(job) is None else np.mean(job.cells == UNRESOLVED)


def by_storeys(arena, storeys=fill.Storeys, **options):
    """The cells by the storey kernel and then the tracer, and the share left to that."""
    job = job_of(arena, **options)
    kernel = storeys(job)
    return _finished(job, fill.fill_by_storeys(job, kernel)) if kernel.can_fill else None


def by_sweep(arena, **options):
    """The cells by all three kernels, the sweep first, and the share left to the tracer."""
    job = job_of(arena, **options)
    fill.clear_unswept(job)
    return _finished(job, fill.fill_by_sweep(job, fill.Storeys(job)))


def by_views(arena, back=False, **options):
    """The cells by the view from each attacker or, if `back`, from each target."""
    job = job_of(arena, **options)
    return _finished(job, fill.fill_by_views(job, back))


def _finished(job, rows):
    share = np.mean(job.cells == UNRESOLVED)
    fill.trace_rest(job, rows)
    return job.cells, share
