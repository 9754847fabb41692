"""What a test case says of an input's data, as the `generate` key of its entry."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from ascend_gui.config.entries import Entry
from ascend_gui.config.importers.templates import MAX_VARIANTS, texts, too_many, unusable
from ascend_gui.config.values import holds
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import FLOAT64

_DEFAULT_RANGE = [0.1, 1.0]  # msopst's default
_SPREADS = 3  # standard deviations on each side, in the range of our normal pattern


class Variant(NamedTuple):
    keys: Entry  # to add to the tensor's entry
    note: str = ""


def data_variants(described: Entry, name: str) -> list[Variant]:
    """Every combination of an input's distributions and ranges, in msopst's order. There is at least one."""
    value = described.get("value", described.get("const_value"))
    if isinstance(value, list | int | float):
        return [_listed(name, list(_flat(value)))]
    is_file = value not in (None, "", "fuzz")
    if is_file or not (described.get("value_range") or described.get("data_distribute")):
        return [Variant({})]
    distributions, ranges = texts(described, "data_distribute"), _ranges(described.get("value_range"))
    if len(distributions) * len(ranges) > MAX_VARIANTS:
        raise too_many(name)
    return [_variant(name, distribution or "uniform", pair) for distribution in distributions for pair in ranges]


def _listed(name: str, values: list[Any]) -> Variant:
    if all(isinstance(value, int | float) for value in values):
        return Variant({"generate": {"values": values}})
    return Variant({}, _("The values of {name} are not carried over: some are not numbers.").format(name=name))


def _variant(name: str, distribution: str, pair: list[float] | None) -> Variant:
    if pair and distribution == "uniform":
        return Variant({"generate": {"range": sorted(pair)}})
    if pair and distribution == "normal":
        centre, reach = pair[0], _SPREADS * abs(float(pair[1]))
        return Variant({"generate": {"pattern": "normal", "range": [centre - reach, centre + reach]}})
    message = _("The {kind} distribution of {name} is not carried over: only uniform and normal ones are.")
    return Variant({}, message.format(kind=distribution if pair else "fuzz", name=name))


def _ranges(value: Any) -> list[list[float] | None]:
    """The value ranges of an input. None is a range that the case leaves to a fuzzer."""
    if value == "fuzz":
        return [None]
    is_several = isinstance(value, list) and value and isinstance(value[0], list)
    pairs = value if is_several else [value or _DEFAULT_RANGE]
    if not all(isinstance(pair, list) and len(pair) == 2 and all(map(is_limit, pair)) for pair in pairs):
        raise unusable("value_range", value)
    return list(pairs)


def is_limit(value: Any) -> bool:
    return type(value) in (int, float) and holds(FLOAT64, value) and math.isfinite(value)


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for item in value:
            yield from _flat(item)
    else:
        yield value
