"""What all importers share: the config that they build, and careful reading of their sources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

from ascend_gui.config.entries import Entry, bin_name, config_entry, tensor_entry
from ascend_gui.config.model import TENSOR_SECTIONS
from ascend_gui.config.problem import excerpt
from ascend_gui.config.values import attr_dtype, fits, typed_value
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import find_dtype
from ascend_gui.tensors.layouts import find_format

T = TypeVar("T")
UNKNOWN_SHAPE = (-2,)
MAX_VARIANTS = 10_000


class Malformed(Exception):
    pass


@dataclass
class Template:
    config: Entry
    case_name: str = ""
    notes: list[str] = field(default_factory=list)  # what the source says and a config cannot
    guesses_outputs: bool = False

    @property
    def op_type(self) -> str:
        return str(self.config["op_type"])

    @property
    def summary(self) -> str:
        """A short text that tells this template from the operator's others."""
        tensors = " → ".join(", ".join(map(_summary, members(side))) for side in self._sides)
        return f"{self.case_name}: {tensors}" if self.case_name else tensors

    @property
    def unfilled(self) -> list[str]:
        entries = [entry for side in self._sides for entry in members(side)]
        return [
            *(f"{entry['name']}.dtype" for entry in entries if not entry["dtype"]),
            *(f"{entry['name']}.shape" for entry in entries if min(entry["shape"] or [0]) < 0),
            *(f"{entry['name']}.value" for entry in self.config.get("attrs", ()) if entry["value"] is None),
        ]

    @property
    def _sides(self) -> list[list[Any]]:
        return [self.config[section] for section in TENSOR_SECTIONS if section in self.config]


def _summary(entry: Entry) -> str:
    if entry["shape"] is None:
        return "-"
    format = "" if entry.get("format") == "ND" else entry.get("format")
    shape = "" if entry["shape"] == list(UNKNOWN_SHAPE) else str(entry["shape"])
    own = entry.get("generate", {})
    limits = "{:g}…{:g}".format(*own["range"]) if "range" in own else ""
    return " ".join(filter(None, (entry["dtype"] or "?", format, shape, own.get("pattern"), limits)))


def members(side: Sequence[Any]) -> Iterator[Entry]:
    for item in side:
        yield from item if isinstance(item, list) else [item]


def assemble(op_type: str, inputs: list[Any], outputs: list[Any], attrs: list[Entry]) -> Entry:
    if not op_type:
        raise Malformed(_("An operator has no name."))
    names = {entry["name"] for entry in members(inputs)}
    for entry in members(outputs):
        if entry["name"] in names and entry["data_file"]:  # in place
            entry["data_file"] = bin_name(f"golden_{entry['name']}")
    return config_entry(op_type, inputs, outputs, attrs)


def tensor(name: str, dtype: str, format: str, presence: str, shape: Sequence[int] | None = UNKNOWN_SHAPE) -> Any:
    """A tensor's entry. A dynamic one becomes a TensorList of one. A missing dtype stays empty, to fill in."""
    dtype, format = _usual_spellings(dtype, format)
    if presence.lower() == "dynamic":
        return [tensor_entry(f"{name}0", dtype, shape, format)]
    return tensor_entry(name, dtype, shape, format, optional=presence.lower() == "optional")


@lru_cache(256)
def _usual_spellings(dtype: str, format: str) -> tuple[str, str]:
    return str(find_dtype(dtype) or dtype), find_format(format) or format or "ND"


def attr(name: str, spelling: str, value: Any) -> Entry:
    """An attr's entry. A default is often text; one that cannot be converted is kept, for the checks to report."""
    dtype = attr_dtype(spelling)
    if dtype and dtype.startswith("list_") and value == {}:  # as C++ writes an empty list
        value = []
    if dtype and isinstance(value, str) and not fits(value, dtype):
        try:
            value = typed_value(value, dtype)
        except UserError:
            value = value.strip()
    return {"name": name, "dtype": dtype or spelling, "value": value}


def member(entry: Entry, key: str, kind: type[T], default: T | None = None) -> T:
    """The value of a key. Without a default, the key is required."""
    value = entry.get(key)
    value = value.strip() if isinstance(value, str) else value
    if value is None or value == "":
        if default is None:
            message = _("{key} is missing or empty in {entry}. Fill it in.")
            raise Malformed(message.format(key=key, entry=excerpt(entry)))
        return default
    if not isinstance(value, kind):
        raise unusable(key, value)
    return value


def objects(value: Any, key: str) -> list[Entry]:
    """A list of objects, which may be absent, or be one object alone."""
    if value is None:
        return []
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, dict) for item in items):
        raise unusable(key, value)
    return items


def texts(entry: Entry, key: str) -> list[str]:
    """A list of words, or one text with commas between them. It has at least one item."""
    value = entry.get(key) or ""
    words = value.split(",") if isinstance(value, str) else value
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise unusable(key, value)
    return [word.strip() for word in words]


def sizes(value: Any) -> list[int]:
    if not isinstance(value, list) or not all(type(size) is int for size in value):
        raise unusable("shape", value)
    return value


def unusable(key: str, value: Any) -> Malformed:
    return Malformed(_("{key} cannot be {value}. Correct it in this file.").format(key=key, value=excerpt(value)))


def too_many(name: str) -> Malformed:
    return Malformed(_("{name} has more than {limit:,} combinations.").format(name=name, limit=MAX_VARIANTS))


def combinations(op_type: str, columns: Sequence[Sequence[Any]]) -> int:
    """The number of combinations. Combination i takes item i of each column; a single item serves them all."""
    lengths = sorted({len(column) for column in columns} - {1})
    if len(lengths) > 1:
        message = _("The tensors of {operator} list {few} and {many} combinations. Give each the same number.")
        raise Malformed(message.format(operator=op_type, few=lengths[0], many=lengths[-1]))
    return lengths[0] if lengths else 1


def pick(column: Sequence[T], index: int) -> T:
    return column[index % len(column)]
