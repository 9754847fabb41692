"""Comparing two containers or folders, member by member."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Diagnosis
from ascend_gui.diff.verdict.pair import aligned
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.errors import EXPECTED, UserError, explain
from ascend_gui.files import real, stamp_if_any
from ascend_gui.forking import can_fork, in_forked_processes
from ascend_gui.i18n import _
from ascend_gui.jobs import Job, run_job, subjob
from ascend_gui.tensors.arrays import DTypeNeeded, Loader
from ascend_gui.tensors.dtypes import DType
from ascend_gui.tensors.filetypes.containers import Container, Member, open_container
from ascend_gui.tensors.filetypes.reading import Inputs, refuse_same_file
from ascend_gui.tensors.shapes import Shape, format_shape
from ascend_gui.tensors.tensor import Tensor
from ascend_gui.workflows.compare.statistics import statistics_row
from ascend_gui.workflows.compare.table import RowSides, Table, TableRow

MOST_DIAGNOSED = 10  # failing rows whose causes are looked for, beside the first divergence

_WORTH_FORKING, _SMALL_BYTES = 200, 1 << 20  # pairs; and the size below which a file gains nothing from threads


class TableComparison:
    """`table` gains a row at a time while `fill` runs."""

    def __init__(self, inputs: Inputs, rule: Rule, baseline: Container | None = None) -> None:
        self.inputs, self.rule, self.baseline = inputs, rule, baseline
        actual, golden = inputs.containers
        self.table = Table(
            _("{actual} against {golden}").format(actual=actual.label, golden=golden.label),
            order=_(actual.order),
            notes=[*actual.notes, *golden.notes],
        )
        self.needs_dtype = False  # a raw file was met, and no dtype was given
        self._diagnosed = 0

    def fill(self) -> Job[Table]:
        actual, golden = self.inputs.containers
        if actual.path and golden.path and real(actual.path) == real(golden.path):
            raise UserError(_("Both sides are the same data. Choose another for one of them."))
        pairs = list(_paired("", actual, golden))
        ahead: Generator[TableRow | None, None, None] = (None for _pair in pairs)
        if len(pairs) >= _WORTH_FORKING and can_fork():
            ahead = in_forked_processes(lambda number: self._row_of_small_files(*pairs[number]), len(pairs), batch=32)
        with closing(ahead):
            for number, (pair, row) in enumerate(zip(pairs, ahead, strict=True)):
                if row and not self._wants_diagnosis(row):
                    self.table.add(replace(row, sides=self._sides(*pair[1:])))
                    yield number / len(pairs)
                else:
                    yield from subjob(self._add(*pair), number / len(pairs), (number + 1) / len(pairs))
        if self.table.passed is None:
            raise UserError(_("{sides}: no pair holds values, so nothing was compared.").format(sides=self.table.title))
        return self.table

    def rule_for(self, name: str) -> Rule:
        if not self.baseline or not self.baseline.has(name):
            return self.rule
        return replace(self.rule, baseline=self._open_one(self.baseline.loader(name)))

    def _row_of_small_files(self, name: str, actual: Member | None, golden: Member | None) -> TableRow | None:
        """In a child process. None leaves the pair to the parent: it is large, or not two readable tensors."""
        stamps = [each and each.path and not each.loader and stamp_if_any(each.path) for each in (actual, golden)]
        if not (actual and golden and all(each and each.size <= _SMALL_BYTES for each in stamps)):
            return None
        self._diagnosed = MOST_DIAGNOSED  # and in this copy, whose table has no order, no row is a divergence
        self.table = Table()
        run_job(self._add(name, actual, golden))
        row, *others = self.table.rows
        return None if others or not row.record else replace(row, sides=(None, None))

    def _wants_diagnosis(self, row: TableRow) -> bool:
        return not row.passes and (self._diagnosed < MOST_DIAGNOSED or self.table.is_jump(row))

    def _add(self, name: str, actual: Member | None, golden: Member | None) -> Job[None]:
        yield 0
        if not actual or not golden:
            self.table.add(
                TableRow(name, "only_actual" if actual else "only_golden", sides=self._sides(actual, golden))
            )
            return
        try:
            if actual.statistics and golden.statistics and not (actual.path and golden.path):
                self._add_statistics(name, actual, golden)
                return
            first, second = _opened(actual), _opened(golden)
            if len(first.members) > 1 or len(second.members) > 1:
                for pair in _paired(f"{name}/", first, second):
                    yield from self._add(*pair)
                return
            loaders = first.loader(), second.loader()
            self.table.add((yield from self._row(name, loaders, self._sides(actual, golden))))
        except EXPECTED as error:
            self.needs_dtype |= isinstance(error, DTypeNeeded)
            self.table.add(TableRow(name, "error", message=explain(error), sides=self._sides(actual, golden)))

    def _add_statistics(self, name: str, actual: Member, golden: Member) -> None:
        assert actual.statistics and golden.statistics
        note = _("Where no tensor was saved, only Max, Min, Mean and Norm are compared. Misplaced values pass those.")
        if note not in self.table.notes:
            self.table.notes.append(note)
        if actual.statistics.shape != golden.statistics.shape:
            self.table.add(_shape_mismatch(name, actual.statistics.shape, golden.statistics.shape))
        else:
            self.table.add(statistics_row(name, actual.statistics, golden.statistics, self.rule))

    def _row(self, name: str, loaders: tuple[Loader, Loader], sides: RowSides) -> Job[TableRow]:
        actual, golden = self.inputs.open_pair([partial(_with_own_dtype, loader) for loader in loaders])
        refuse_same_file(actual, golden)
        shapes = actual.arrangement.shape, golden.arrangement.shape
        if shapes[0] != shapes[1]:
            try:
                aligned(actual, golden)
            except UserError:
                return replace(_shape_mismatch(name, *shapes), sides=sides)
        if not actual.size:
            return TableRow(name, "empty", format_shape(actual.shape))
        comparison = yield from subjob(compare(actual, golden, self.rule_for(name)), 0, 0.9)
        row = TableRow.of(name, Diagnosis.of(comparison), sides=sides)
        if not self._wants_diagnosis(row):
            return row
        self._diagnosed += 1
        diagnosis = yield from subjob(diagnose(comparison), 0.9, 1)
        return TableRow.of(name, diagnosis, sides=sides, diagnosis=diagnosis)

    def _sides(self, actual: Member | None, golden: Member | None) -> RowSides:
        """They open a file again each time, so that a row holds no data."""

        def open_side(side: int) -> Tensor:
            loaders = [partial(_with_own_dtype, _opened(each).loader()) for each in (actual, golden) if each]
            return self.inputs.open_pair(loaders)[side] if loaders[1:] else self._open_one(loaders[0])

        return partial(open_side, 0) if actual else None, partial(open_side, 1) if golden else None

    def _open_one(self, loader: Loader) -> Tensor:
        return self.inputs.like.load(partial(_with_own_dtype, loader))


def _paired(prefix: str, actual: Container, golden: Container) -> Iterator[tuple[str, Member | None, Member | None]]:
    for name in actual.members | golden.members:
        yield (prefix + name).removesuffix("/"), actual.members.get(name), golden.members.get(name)


def _opened(member: Member) -> Container:
    if member.loader:
        return Container("", {"": member})
    if member.path:
        return open_container(member.path)
    raise UserError(_("One side has only statistics, and the other only the tensor. Dump both with the same task."))


def _with_own_dtype(loader: Loader, dtype: DType | None, shape: Shape | None) -> Tensor:
    """Members differ in dtype, so the one that the user gives is only for those that name none."""
    try:
        return loader(None, shape)
    except DTypeNeeded:
        return loader(dtype, shape)


def _shape_mismatch(name: str, actual: Shape, golden: Shape) -> TableRow:
    message = _("The shape is {actual}, and the golden's is {golden}.")
    shapes = {"actual": format_shape(actual), "golden": format_shape(golden)}
    return TableRow(name, "mismatch", format_shape(actual), math.inf, message.format(**shapes))
