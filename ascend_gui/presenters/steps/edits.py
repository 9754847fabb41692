"""The edits that the Steps tab makes to a built-in operator's config."""

from collections.abc import Collection
from functools import partial
from typing import Any

from ascend_gui.config.document import Edit
from ascend_gui.config.edits import combined, set_attr
from ascend_gui.emulator.instructions.vector.addressing import MAX_REPEATS
from ascend_gui.emulator.machine.patterns import Lanes
from ascend_gui.emulator.machine.trace import Record
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.presenters.steps.operands import lanes_of
from ascend_gui.workflows.configs.check import CheckedConfig

_WORD = 64


def attr_values(checked: CheckedConfig) -> dict[str, Any]:
    """Each attr of the operator, with defaults filled in. Values may be illegal."""
    return checked.operator.bind(checked.config).attrs if checked.operator else {}


def is_masked(values: dict[str, Any]) -> bool:
    return isinstance(mask := values.get("mask"), list) and any(mask)


def masked_lanes(checked: CheckedConfig, record: Record) -> Lanes | None:
    """The lanes of an instruction, if the config's `mask` decides them."""
    operator = checked.operator
    is_own = operator and record.name == operator.name and any(attr.name == "mask" for attr in operator.attrs)
    return lanes_of(record) if is_own else None


def with_attrs(checked: CheckedConfig, values: dict[str, Any]) -> Edit:
    assert checked.operator
    dtypes = {attr.name: attr.dtype for attr in checked.operator.attrs}
    changes = [partial(set_attr, name=name, dtype=dtypes[name], value=value) for name, value in values.items()]
    return combined(checked.document, *changes)


def in_mask_form(lanes: Lanes | None) -> dict[str, Any]:
    """The attrs of the mask form that is nearest to a count."""
    if not lanes:
        return {"mask": [1]}
    return {"mask": [_first_mask(lanes).bit_count() or 1], "repeatTimes": min(max(lanes.repeats, 1), MAX_REPEATS)}


def toggled(values: dict[str, Any], lanes: Lanes, chosen: Collection[int], first: int) -> dict[str, Any]:
    """The attrs that switch the chosen lanes off if lane `first` is on, and on if it is off."""
    mask, bits = _first_mask(lanes), sum(1 << lane for lane in chosen)
    was_on = mask >> first & 1
    mask = mask & ~bits if was_on else mask | bits
    if not mask:
        raise UserError(_("A mask needs at least one lane: with none, the operator takes the count form."))
    # Two words cannot name every lane of 8-bit data, which takes a count of lanes.
    words = [max(chosen) + 1] if lanes.width > 2 * _WORD else [mask % (1 << _WORD), mask >> _WORD]
    return ({} if is_masked(values) else in_mask_form(lanes)) | {"mask": words}


def _first_mask(lanes: Lanes) -> int:
    return lanes.mask if lanes.limit is None else (1 << min(lanes.limit, lanes.width)) - 1
