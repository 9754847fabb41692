"""The config as rows of name, type, shape or value, and data."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ascend_gui.config.axes import axes_of
from ascend_gui.config.edits import written
from ascend_gui.config.model import AttrSpec, TensorSpec
from ascend_gui.config.problem import Problem
from ascend_gui.config.syntax import JsonPath
from ascend_gui.files import exists
from ascend_gui.i18n import N_, _, ngettext
from ascend_gui.window.editor.axis_fields import AXES, DTYPES, listed, shows_axes
from ascend_gui.window.editor.fields import as_text, declared_attr, size_text
from ascend_gui.window.state.session import Session

_SECTIONS = {
    "inputs": N_("Inputs"),
    "outputs": N_("Outputs"),
    "params": N_("Parameters"),
    "attrs": N_("Attributes"),
}
_MAX_SHOWN, _MAX_TIP = 200, 1000  # characters
_FITS = 12  # characters that need no tooltip
COLUMNS = NAME, TYPE, VALUE, DATA = range(4)


class Cell(NamedTuple):
    text: str = ""
    edits: JsonPath | None = None
    tone: str = "text"  # a colour of the theme
    tip: str = ""
    bold: bool = False


_EMPTY = Cell()


@dataclass
class TreeRow:
    path: JsonPath
    cells: list[Cell]
    children: list["TreeRow"] = field(default_factory=list)
    unfolded: bool = False  # at first


class ConfigRows:
    """Builds the rows. A tensor's row is reused while its contents stay the same."""

    def __init__(self) -> None:
        self._kept: dict[object, TreeRow] = {}

    def of(self, session: Session) -> list[TreeRow]:
        if not session.checked or not isinstance(session.document.root.value, dict):
            return []
        builder = _Builder(session, self._kept)
        rows = builder.sections(session.document.root.value)
        self._kept = builder.tensor_rows
        return rows


class _Builder:
    def __init__(self, session: Session, kept: dict[object, TreeRow]) -> None:
        assert session.checked
        self.checked, self.verdicts, self.kept = session.checked, session.verdicts, kept
        self.tensor_rows: dict[object, TreeRow] = {}
        entries: list[TensorSpec | AttrSpec] = [*self.checked.config.tensors, *self.checked.config.attrs]
        self.axes = axes_of(self.checked.document, self.checked.config)
        self.specs = {spec.path: spec for spec in entries}
        self.problems: dict[JsonPath, list[Problem]] = {}
        self.remarks: dict[JsonPath, list[object]] = {}  # on a member, and on all that it holds
        for problem in self.checked.problems:
            self.problems.setdefault(problem.path, []).append(problem)
            remark = problem.path, problem.severity, problem.message
            for depth in range(len(problem.path)):
                self.remarks.setdefault(problem.path[: depth + 1], []).append(remark)

    def sections(self, top: dict[str, Any]) -> list[TreeRow]:
        settings = {"data_script": "", "gen_data": False}
        settings |= {key: value for key, value in top.items() if key not in (*_SECTIONS, "sweep")}
        title = self.cell(("op_type",), settings.pop("op_type", ""))._replace(bold=True)
        rows = [self.row(("op_type",), [title._replace(text=f"op_type: {title.text}")], self.fields((), settings))]
        axes = self.axis_rows()
        rows.append(self.row(("sweep",), [Cell(_("Axes"), bold=True)], axes, unfolded=shows_axes(self.checked)))
        usual = ("params",) if "params" in top else ("inputs", "outputs", "attrs")
        for section, heading in _SECTIONS.items():
            if section in top or section in usual:
                members = self.entries((section,), top.get(section))
                rows.append(self.row((section,), [Cell(_(heading), bold=True)], members, unfolded=True))
        return rows

    def axis_rows(self) -> list[TreeRow]:
        """Their last column holds what a sweep tries."""
        rows = []
        for name, length in self.axes.lengths.items():
            path = (*AXES, name)
            cells = [Cell(name, (*path, "name"), "accent"), _EMPTY, Cell(str(length), (*path, "length"))]
            rows.append(TreeRow(path, [*cells, self.swept(("sweep", "sizes", name), _("sweep: edges"))]))
        usual = _("sweep: all defined") if self.checked.project else _("sweep: as given")
        return [*rows, TreeRow(DTYPES, [Cell("dtype", tone="muted"), _EMPTY, _EMPTY, self.swept(DTYPES, usual)])]

    def swept(self, path: JsonPath, usual: str) -> Cell:
        text = listed(self.checked.document.value_at(path))
        tip = "\n".join(filter(None, [_("What Sweep tries."), text[:_MAX_TIP]]))
        cell = Cell(text[:_MAX_SHOWN] or usual, path, "text" if text else "muted", tip)
        return self.marked(cell, [each for each in self.checked.problems if each.path[: len(path)] == path])

    def swept_value(self, name: str, path: JsonPath, usual: str = "") -> Cell:
        """Of an attr or a Scalar, which may follow the axes."""
        followed = self.axes.followers.get(path, ()) if shows_axes(self.checked) else ()
        return self.swept(("sweep", "attrs", name), "*".join(followed) or usual)

    def marked(self, cell: Cell, problems: list[Problem]) -> Cell:
        if not problems:
            return cell
        tone = "bad" if cell.tone == "bad" or any(problem.severity == "error" for problem in problems) else "warning"
        return cell._replace(tone=tone, tip="\n".join(filter(None, (*(each.message for each in problems), cell.tip))))

    def cell(self, path: JsonPath, value: Any) -> Cell:
        text = as_text(value)
        tip = text[:_MAX_TIP] if len(text) > _FITS else ""
        return self.marked(
            Cell(text[:_MAX_SHOWN] or "—", path, "text" if text else "muted", tip), self.problems.get(path, [])
        )

    def row(self, path: JsonPath, cells: list[Cell], children: list[TreeRow], *, unfolded: bool = False) -> TreeRow:
        """A row whose name is marked for its own problems and those of its folded children."""
        shown = {cell.edits for cell in cells}
        hidden = [each for each in (path, *(child.path for child in children if not unfolded)) if each not in shown]
        if problems := [problem for each in hidden for problem in self.problems.get(each, ())]:
            cells[NAME] = self.marked(cells[NAME]._replace(text=f"{cells[NAME].text} ▲"), problems)
        return TreeRow(path, cells + [_EMPTY] * (len(COLUMNS) - len(cells)), children, unfolded)

    def fields(self, path: JsonPath, entry: dict[str, Any]) -> list[TreeRow]:
        return [
            self.row((*path, key), [Cell(key, tone="muted")], self.fields((*path, key), value))
            if isinstance(value, dict)
            else TreeRow((*path, key), [Cell(key, tone="muted"), _EMPTY, self.cell((*path, key), value), _EMPTY])
            for key, value in entry.items()
        ]

    def entries(self, path: JsonPath, items: Any) -> list[TreeRow]:
        return [self.entry((*path, index), item) for index, item in enumerate(items if isinstance(items, list) else [])]

    def entry(self, path: JsonPath, item: Any) -> TreeRow:
        spec = self.specs.get(path)
        if isinstance(spec, TensorSpec):
            return self.tensor(spec, item)
        if spec:
            return self.attr(spec, item)
        if not isinstance(item, list):
            return self.row(path, [Cell("?"), _EMPTY, self.cell(path, item)], [])
        count = ngettext("{count} tensor", "{count} tensors", len(item)).format(count=len(item))
        cells = [Cell("TensorList", tone="muted"), _EMPTY, Cell(count, tone="muted")]
        return self.row(path, cells, self.entries(path, item), unfolded=True)

    def columns(self, path: JsonPath, entry: dict[str, Any], keys: tuple[str, ...]) -> tuple[list[Cell], list[TreeRow]]:
        """Cells for these keys, and rows for the rest."""
        rest = {key: value for key, value in entry.items() if key not in keys}
        return [self.cell((*path, key), entry.get(key, "")) for key in keys], self.fields(path, rest)

    def tensor(self, spec: TensorSpec, entry: dict[str, Any]) -> TreeRow:
        file, verdict = self.checked.workspace.data_path(spec), self.verdicts.get(spec.path)
        outcome = verdict and (verdict.passed, verdict.mismatches)
        ours = (
            shows_axes(self.checked) and self.axes.names.get(spec.path),
            self.checked.config.reference,
            spec.path in self.checked.workspace.in_memory,
        )
        swept = spec.is_scalar and self.swept_value(spec.name, (*spec.path, "data_value"))
        shown = (
            spec.path,
            repr(entry),
            ours,
            swept,
            self.checked.project,
            file,
            exists(file),
            outcome,
            *self.remarks.get(spec.path, ()),
        )
        self.tensor_rows[shown] = row = self.kept.get(shown) or self.new_tensor(spec, entry)
        return row

    def new_tensor(self, spec: TensorSpec, entry: dict[str, Any]) -> TreeRow:
        keys = ("name", "dtype", "data_value") if spec.is_scalar else ("name", "dtype", "shape", "data_file")
        if spec.is_stored and not spec.is_param:
            entry = dict.fromkeys(("format", "ignore", "param_type"), "") | entry
        cells, rest = self.columns(spec.path, entry, keys)
        if spec.is_param:
            cells[NAME] = cells[NAME]._replace(text=("← " if spec.direction == "output" else "→ ") + cells[NAME].text)
        if spec.is_scalar:
            cells.append(self.swept_value(spec.name, (*spec.path, "data_value"), "Scalar"))
        else:
            cells[DATA] = self.data(spec, cells)
        if spec.is_stored and spec.dtype and cells[VALUE].tone == "text":
            cells[VALUE] = cells[VALUE]._replace(tip=f"{cells[VALUE].text}\n{size_text(spec)}")
        if spec.path in self.axes.names and shows_axes(self.checked):
            cells[VALUE] = cells[VALUE]._replace(text=self.axes.text(spec))
        return self.row(spec.path, cells, rest)

    def data(self, spec: TensorSpec, cells: list[Cell]) -> Cell:
        path, workspace = (*spec.path, "data_file"), self.checked.workspace
        cell = Cell(_("no golden") if spec.direction == "output" else _("no file"), path, "muted")
        if spec.is_absent and cells[VALUE].tone != "bad":
            cell = cell._replace(text=_("absent"))
        elif spec.direction == "output" and (reference := self.checked.config.reference):
            cell = Cell(reference[:_MAX_SHOWN], ("reference",), tip=reference[:_MAX_TIP])
        elif spec.path in workspace.in_memory:
            cell = cell._replace(text=_("generated in memory"))
        elif spec.data_file:
            cell = Cell(self.checked.short_name(spec), path, "muted", str(workspace.data_path(spec)))
            if cells[DATA].tone == "bad":
                cell = cell._replace(text=f"✗ {cell.text}")
            elif all(each.tone != "bad" for each in cells) and workspace.has_data(spec):
                # Beside an output, a tick would be read as a pass.
                is_ticked = spec.direction == "input" or spec.path in self.verdicts
                cell = cell._replace(text=f"✓ {cell.text}", tone="good") if is_ticked else cell._replace(tone="text")
        if (verdict := self.verdicts.get(spec.path)) and not verdict.passed:
            count = verdict.mismatches
            text = "✗ " + ngettext("{count:,} fails", "{count:,} fail", count).format(count=count)
            cell = cell._replace(text=text, tone="bad", tip=f"{text}\n{cell.tip}".strip())
        return self.marked(cell, self.problems.get(path, []))

    def attr(self, spec: AttrSpec, entry: dict[str, Any]) -> TreeRow:
        cells, rest = self.columns(spec.path, entry, ("name", "dtype", "value"))
        if spec.value is None:
            cells[VALUE] = cells[VALUE]._replace(text=_("to fill in"))
        elif spec.value == "":
            cells[VALUE] = cells[VALUE]._replace(text=written(""))
        if declared := declared_attr(self.checked, spec.name):
            cells[NAME] = cells[NAME]._replace(tip=f"{cells[NAME].tip}\n{_(declared.help)}".strip())
        elif self.checked.operator:
            cells.append(Cell(_("not read"), tone="muted", tip=_("The built-in operator does not read this attr.")))
        if len(cells) == DATA:
            cells.append(self.swept_value(spec.name, (*spec.path, "value")))
        return self.row(spec.path, cells, rest)
