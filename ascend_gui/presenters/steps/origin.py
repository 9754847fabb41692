"""Where an element of an output came from: the instructions that made it, and the inputs that went into it."""

from typing import NamedTuple

import numpy as np

from ascend_gui.config.model import TensorSpec
from ascend_gui.emulator.machine.instruction import Trait
from ascend_gui.emulator.machine.lineage import Place, Writer, output_memory, walk_back
from ascend_gui.emulator.machine.memory import Region
from ascend_gui.emulator.machine.patterns import Lanes
from ascend_gui.emulator.machine.trace import Record, Trace
from ascend_gui.i18n import _, join_sentences
from ascend_gui.jobs import Job
from ascend_gui.presenters.steps.buffers import Buffers
from ascend_gui.presenters.steps.operands import operands, repeat_at, repeats
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.shapes import format_shape
from ascend_gui.workflows.programs.results import ProgramOutput, ProgramResult
from ascend_gui.workflows.run.results import Output, Result

_MOST_PLACES = 100_000  # a sum over a whole tensor is followed only so far
_MOST_HOPS = 4
_MOST_LISTED = 3


class OriginStep(NamedTuple):
    step: int
    repeat: int
    address: int  # of the element that it wrote, in bits
    text: str


class ElementOrigin(NamedTuple):
    hops: list[OriginStep]  # the store, and then the instructions that computed the value, the latest first
    inputs: str  # the elements that it came from, or why there are none

    @property
    def maker(self) -> OriginStep | None:
        """The instruction that gave the value its last form."""
        return self.hops[:2][-1] if self.hops else None

    @property
    def text(self) -> str:
        lines = [_("Stored by {instruction}.").format(instruction=hop.text) for hop in self.hops[:1]]
        makers = list(dict.fromkeys(hop.text for hop in self.hops[1:]))  # a sum has many steps that read alike
        lines += [_("Computed by {instruction}.").format(instruction=text) for text in makers[:1]]
        lines += [_("Before that: {instruction}.").format(instruction=text) for text in makers[1:]]
        return "\n".join([*lines, self.inputs])


def origin(result: Result | ProgramResult, output: Output | ProgramOutput, index: int) -> Job[ElementOrigin]:
    """Follows the element at a storage index back through the trace."""
    trace, tensor = result.trace or Trace(), output.tensor
    if trace.is_cut:
        return ElementOrigin([], _("The trace holds only the start of this run, so the element cannot be followed."))
    memory, bits = (
        output_memory(trace, output.spec.name if isinstance(output, Output) else output.name),
        tensor.dtype.bits,
    )
    hops: list[OriginStep] = []
    inputs: list[Place] = []
    blanks: list[Place] = []
    followed = 0
    for place, writer in walk_back(trace, Place(memory, index * bits, bits)) if memory else ():
        if not writer:
            (inputs if place.memory.is_input else blanks).append(place)
            continue
        if _is_worth_naming(trace[writer.step], writer.step, hops):
            hops.append(_hop(result, writer, place))
        followed += len(writer.sources)
        if followed > _MOST_PLACES:
            return ElementOrigin(hops, _("It comes from more elements than can be followed."))
        yield 0
    if not hops:
        return ElementOrigin([], _("No instruction wrote this element."))
    if tensor.unwritten is not None and tensor.unwritten[index] and not blanks:
        return ElementOrigin(
            hops[:1], _("Nothing computed it: it was copied from a part of the buffer that this tile skips.")
        )
    lines = [_inputs(result, inputs)] if inputs else []
    if blanks:
        first = min(blanks, key=lambda place: place.start)
        name, start = Buffers(trace).tensor(Region(first.memory, tensor.dtype, first.start // 8, 1), hops[0].step)
        element = f"{name}[{(first.start - start * 8) // first.bits}]"
        lines.append(_("It comes from {element}, which nothing wrote.").format(element=element))
    return ElementOrigin(hops, join_sentences(*lines) or _("It comes from no input: it is a constant or padding."))


def _is_worth_naming(record: Record, step: int, hops: list[OriginStep]) -> bool:
    """Whether the record is the core's store, or computes something."""
    if not hops:
        return not record.has(Trait.REFORMATS)
    only_copies = record.has(Trait.MOVES) and not record.has(Trait.FILLS)
    return len(hops) < _MOST_HOPS and step != hops[-1].step and not only_copies


def _hop(result: Result | ProgramResult, writer: Writer, place: Place) -> OriginStep:
    assert result.trace
    record = result.trace[writer.step]
    access = record.writes[writer.write] if writer.write else operands(record)[-1].access
    repeat = int(repeat_at(record, access, np.array([writer.position]))[0])
    has_repeats = repeats(record) > 1 or isinstance(access.pattern, Lanes)
    text = _("{instruction} on core {core}, repeat {repeat}") if has_repeats else _("{instruction} on core {core}")
    text = text.format(instruction=record.name, core=record.core, repeat=repeat)
    is_built_in = isinstance(result, Result) and not result.checked.kernel
    return OriginStep(writer.step, repeat, place.start, text if is_built_in else f"{text} ({record.source})")


def _inputs(result: Result | ProgramResult, places: list[Place]) -> str:
    """A program has no config, so its inputs count as flat, with elements as wide as those that were read."""
    specs = {spec.name: spec for spec in result.checked.config.inputs} if isinstance(result, Result) else {}
    parts = []
    for name in dict.fromkeys([*specs, *(place.memory.name for place in places)]):
        spec, own = specs.get(name), [place for place in places if place.memory.name == name]
        bits = spec.dtype.bits if spec and spec.dtype else min((place.bits for place in own), default=8)
        indices = {index for place in own for index in _elements_at(place, bits)}
        if len(indices) <= _MOST_LISTED:
            parts += [_element(name, spec, index) for index in sorted(indices)]
        else:
            text = _("{count:,} elements from {first} to {last}")
            first, last = _element(name, spec, min(indices)), _element(name, spec, max(indices))
            parts.append(text.format(count=len(indices), first=first, last=last))
    return _("It comes from {elements}.").format(elements=", ".join(parts))


def _elements_at(place: Place, bits: int) -> range:
    return range(place.start // bits, -(-(place.start + place.bits) // bits))


def _element(name: str, spec: TensorSpec | None, index: int) -> str:
    if not spec:
        return f"{name}[{index}]"
    layout = spec.layout or Layout.plain(spec.shape or (1,))
    if index < layout.size:
        return spec.name + format_shape(layout.position(index))
    return _("element {index:,}, past the end of {name}").format(index=index, name=spec.name)
