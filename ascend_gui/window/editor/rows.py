"""The config as rows of name, type, shape or value, and data."""

import json
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from ascend_gui.config.model import TensorSpec
from ascend_gui.config.syntax import JsonPath
from ascend_gui.i18n import N_, _
from ascend_gui.window.session import Session

_SECTIONS = {
    "inputs": N_("Inputs"),
    "outputs": N_("Outputs"),
    "params": N_("Parameters"),
    "attrs": N_("Attributes"),
}


@dataclass
class Cell:
    text: str = ""
    edits: JsonPath | None = None
    tone: str = "text"  # a colour of the theme
    tip: str = ""


@dataclass
class Row:
    path: JsonPath
    cells: list[Cell]
    children: list["Row"] = field(default_factory=list)
    is_heading: bool = False


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def config_rows(session: Session) -> list[Row]:
    if not session.checked or not isinstance(top := session.document.root.value, dict):
        return []
    config = session.checked.config
    builder = _Builder(session)
    settings = builder.fields((), {key: value for key, value in top.items() if key not in _SECTIONS})
    rows = [
        Row(
            ("op_type",),
            [Cell(config.op_type, ("op_type",)), Cell(), Cell(), Cell()],
            settings,
            is_heading=True,
        )
    ]
    for section, title in _SECTIONS.items():
        if section in top:
            members = [builder.tensor(spec) for spec in config.tensors if spec.path[0] == section]
            members += [builder.attr(attr.path, attr.name) for attr in config.attrs if section == "attrs"]
            rows.append(Row((section,), [Cell(_(title)), Cell(), Cell(), Cell()], members, is_heading=True))
    return rows


class _Builder:
    def __init__(self, session: Session) -> None:
        assert session.checked
        self.checked, self.verdicts = session.checked, session.verdicts
        self.problems = {problem.path: problem for problem in self.checked.problems}

    def entry(self, path: JsonPath) -> Any:
        node = self.checked.document.root.find(path)
        return node.value if node else ""

    def cell(self, path: JsonPath) -> Cell:
        if problem := self.problems.get(path):
            return Cell(
                as_text(self.entry(path)),
                path,
                "bad" if problem.severity == "error" else "warning",
                problem.message,
            )
        return Cell(as_text(self.entry(path)), path)

    def fields(self, path: JsonPath, entry: dict[str, Any]) -> list[Row]:
        return [Row((*path, key), [Cell(key, tone="muted"), Cell(), self.cell((*path, key)), Cell()]) for key in entry]

    def tensor(self, spec: TensorSpec) -> Row:
        keys = ("name", "dtype", "data_value" if spec.is_scalar else "shape", "data_file")
        cells = [self.cell((*spec.path, key)) for key in keys]
        data = cells[-1]
        if spec.data_file:
            data.text = ("✗ " if data.tone == "bad" else "✓ ") + PurePath(spec.data_file).name
            data.tip = data.tip or str(self.checked.workspace.data_path(spec))
            data.tone = "good" if data.tone == "text" else data.tone
        if (verdict := self.verdicts.get(spec.path)) and not verdict.passed:
            data.text, data.tone = "✗ " + _("{count:,} differ").format(count=verdict.mismatches), "bad"
        return Row(spec.path, cells, self.fields(spec.path, self.entry(spec.path)))

    def attr(self, path: JsonPath, name: str) -> Row:
        cells = [*(self.cell((*path, key)) for key in ("name", "dtype", "value")), Cell(tone="muted")]
        if operator := self.checked.operator:
            declared = next((attr for attr in operator.attrs if attr.name == name), None)
            cells[0].tip = cells[0].tip or (_(declared.help) if declared else "")
            cells[-1].text = "" if declared else _("not read")
        return Row(path, cells)
