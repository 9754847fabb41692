"""A whole sweep: run the config's own case, plan the others from what has run, and shrink each kind of failure."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

from ascend_gui.cpp.project.definition_text import read_definitions
from ascend_gui.cpp.project.folder import Project
from ascend_gui.cpp.project.kernel import branch_keys
from ascend_gui.cpp.texts import with_headers
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.errors import UserError
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job, subjob
from ascend_gui.tensors.dtypes import DType, find_dtype
from ascend_gui.workflows.configs.check import CheckedConfig
from ascend_gui.workflows.configs.usual_formulas import offered_formula
from ascend_gui.workflows.run.files import require_runnable
from ascend_gui.workflows.run.project_case import tensors_by_port
from ascend_gui.workflows.sweep.budget import next_cases, usual_tiling
from ascend_gui.workflows.sweep.cases import CaseMaker
from ascend_gui.workflows.sweep.plan import Choices, Tiling, planned_cases
from ascend_gui.workflows.sweep.pool import Pool
from ascend_gui.workflows.sweep.results import Sweep, kind_of, size_of
from ascend_gui.workflows.sweep.trial import Outcome

_SHRINK_SECONDS = 15


def require_sweepable(checked: CheckedConfig) -> None:
    """A project that names no golden needs no reference: InferShape gives the shapes, and nothing is compared."""
    may_do_without = checked.project and not any(spec.data_file for spec in checked.config.outputs)
    if not (checked.config.reference or may_do_without) and all(error.about_data for error in checked.errors):
        message = _("A sweep needs a reference, to compute the golden of each case. Give a formula or a function.")
        offer = offered_formula(checked.config)
        raise UserError(join_sentences(message, offer and _("This may fit: {formula}").format(formula=offer)))
    require_runnable(checked)


def sweep(
    checked: CheckedConfig,
    choices: Choices,
    rule: Rule,
    watcher: Callable[[Sweep], object] | None = None,
) -> Job[Sweep]:
    """The timeout is for each case.

    `watcher` gets the sweep whenever its list of cases changes. Only for it are some values of each case kept.
    """
    planned = watcher or (lambda _sweep: None)
    require_sweepable(checked)
    began, maker = time.monotonic(), CaseMaker(checked, _dtype_rows(checked))
    cases = planned_cases(maker, choices, lambda _dtype: Tiling())  # this refuses bad choices before anything runs
    with closing(Pool(checked, rule, keeps_excerpts=bool(watcher))) as pool:
        result = Sweep(checked, cases, choices.lists_shapes, [None] * len(cases), made_from=pool.made_from)
        if choices.lists_shapes:
            planned(result)
            yield from _run_waiting(result, pool)
        else:
            result = yield from _run_default(result, maker, choices, pool, planned)
        _require_usable(result.ended)
        if not choices.lists_shapes:
            result.tiling_keys = _tiling_keys(checked)
            yield from subjob(_shrink_all(result, maker, pool), 0.95, 0.95)
    result.seconds = time.monotonic() - began
    return result


def _run_default(
    result: Sweep, maker: CaseMaker, choices: Choices, pool: Pool, planned: Callable[[Sweep], object]
) -> Job[Sweep]:
    """The cases are planned twice, since only large ones show the kernel's tile and all of its cores."""
    own = yield from subjob(pool.run_one(own_case := maker.at_lengths({}, maker.own_dtype, {})), 0, 0.05)
    _require_usable([own])
    cases = planned_cases(maker, choices, lambda _dtype: Tiling(own.tiling.cores))
    planned(result := result.with_cases(cases, {own_case.title: own}))
    yield from subjob(_run_waiting(result, pool), 0.05, 0.8)
    with suppress(UserError):  # there may be no room for more cases
        cases = [*cases, *planned_cases(maker, choices, partial(usual_tiling, result.ended))]
    planned(result := result.with_cases(cases))
    yield from subjob(_run_waiting(result, pool), 0.8, 0.95)
    ran = [case for case, outcome in zip(result.cases, result.outcomes, strict=True) if outcome]
    planned(result := replace(result.with_cases(ran), left_out=len(result.cases) - len(ran)))
    return result


def _run_waiting(result: Sweep, pool: Pool) -> Job[None]:
    """In rounds, from the small cases to the large, for as long as any is within its budget."""
    waiting = {index: case for index, case in enumerate(result.cases) if not result.outcomes[index]}
    count = len(waiting)
    while due := next_cases(waiting, result.ended):
        done = count - len(waiting)
        yield from subjob(pool.run(due, result.outcomes), done / count, (done + len(due)) / count)
        waiting = {index: case for index, case in waiting.items() if index not in due}


def _tiling_keys(checked: CheckedConfig) -> list[int]:
    """Those that a project's kernel has a branch for."""
    if not checked.project or not checked.kernel:
        return []
    keys = branch_keys("\n".join(with_headers([checked.kernel.file], ()).values()))
    return [key for key in dict.fromkeys(keys) if type(key) is int]


def _dtype_rows(checked: CheckedConfig) -> list[dict[str, DType]]:
    """The combinations in a project's definition, by the config's names. Tensors are matched as in a run."""
    if not checked.project or not checked.chip:
        return []
    config, rows = checked.config, []
    for definition in (each for each in read_definitions(Project(checked.project)) if each.op_type == config.op_type):
        ports = tensors_by_port(config, definition := definition.on(checked.chip))
        for row in definition.rows():
            named = (
                (spec.name, find_dtype(dtype)) for specs, dtype in zip(ports, row.dtypes, strict=True) for spec in specs
            )
            rows.append({name: dtype for name, dtype in named if dtype})
    return rows


def _require_usable(outcomes: list[Outcome]) -> None:
    if all(outcome.is_unusable for outcome in outcomes):
        raise UserError(outcomes[0].message)


def _shrink_all(result: Sweep, maker: CaseMaker, pool: Pool) -> Job[None]:
    """Shrinks each kind of failure along each axis that the user has not given sizes for."""
    deadline = time.monotonic() + _SHRINK_SECONDS
    stated = maker.checked.document.value_at(("sweep", "sizes")) or {}
    for best in (
        group.smallest for group in result.groups() if group.smallest.fails and not group.smallest.is_unusable
    ):
        for axis in (axis for axis in best.case.lengths if not stated.get(axis) and not best.case.is_off_grid):
            # A bisection: it ends at a length that fails so, while the one below does not.
            low = max(_tried_below(result, best, axis), default=0)
            while (high := best.case.lengths[axis]) - low > 1 and time.monotonic() < deadline:
                middle = (low + high) // 2 if low else 1
                case = maker.at_lengths(best.case.lengths | {axis: middle}, best.case.dtype, best.case.attrs)
                case = replace(case, steps=best.case.steps)
                result.shrunk.append(outcome := (yield from pool.run_one(case)))
                if kind_of(outcome) == kind_of(best):
                    best = min(best, outcome, key=size_of)
                else:
                    low = middle


def _tried_below(result: Sweep, best: Outcome, axis: str) -> list[int]:
    """The smaller lengths of this axis that were run with all else the same."""
    lengths, same = best.case.lengths, (best.case.dtype, best.case.attrs)
    cases = (case for case in result.cases if (case.dtype, case.attrs) == same and case.lengths[axis] < lengths[axis])
    return [case.lengths[axis] for case in cases if case.lengths | {axis: lengths[axis]} == lengths]
