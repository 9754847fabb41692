"""Which files a program wrote, which golden each has, and what they hold."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ascend_gui.cpp.programs.acl import Stored
from ascend_gui.cpp.programs.scripts import DATA_SUFFIXES, Check, is_golden, paired_by_name
from ascend_gui.emulator.machine.hazards.findings import Hazards
from ascend_gui.emulator.machine.hazards.undefined import report_undefined
from ascend_gui.emulator.machine.memory import Memory, Region
from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.files import stamp
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import BFLOAT16, BLOCK_BYTES, UINT8, Array, DType
from ascend_gui.tensors.filetypes import open_tensor
from ascend_gui.tensors.filetypes.npy import is_npy
from ascend_gui.tensors.shapes import Shape
from ascend_gui.tensors.tensor import FileData, Tensor
from ascend_gui.workflows.programs.data import Saved
from ascend_gui.workflows.programs.results import ProgramOutput
from ascend_gui.workflows.programs.work_copy import WorkCopy


@dataclass
class Outputs:
    """Only a file that this run wrote is an output, so an old one is never judged."""

    copy: WorkCopy
    saved: Mapping[Path, Saved]  # by the data scripts
    stored: Sequence[Stored]
    trace: Trace
    hazards: Hazards
    found: list[ProgramOutput] = field(default_factory=list)
    # Judged files that no kernel stored, or whose golden the program wrote.
    from_host: list[Path] = field(default_factory=list)
    lone_goldens: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def gather(self, named: Sequence[Check], made: Collection[Path]) -> None:
        """`made` are the files that the data scripts wrote."""
        written = [file for file in self.copy.written() if file.suffix in DATA_SUFFIXES]
        checks = [self._oriented(check, written) for check in named]
        checks = [check for check in checks if self._is_complete(check, written)]
        if not all(check.is_plain for check in checks):
            text = _(
                "The folder's verifying script slices or rearranges the data before it compares. "
                "Here the whole files are compared as they are, so a mismatch may not be the kernel's fault."
            )
            self.notes.append(text)
        taken = {file for check in checks for file in (check.output, check.golden)}
        others = [file for file in written if file not in taken and not is_golden(file)]
        candidates = (*made, *written) if made else self.copy.files()
        goldens = [
            f for f in dict.fromkeys(candidates) if f.suffix in DATA_SUFFIXES and is_golden(f) and f not in taken
        ]
        checks += [Check(output, golden) for output, golden in paired_by_name(others, goldens)]
        self.lone_goldens = [file for file in goldens if all(file != check.golden for check in checks)]
        self.found = [self._opened(check.output, check) for check in checks]
        self.from_host += [check.output for check in checks if check.golden in written]
        self.found += [self._opened(file, None) for file in others if all(file != check.output for check in checks)]

    def spelling(self, file: Path) -> str:
        return (file.relative_to(self.copy.folder) if file.is_relative_to(self.copy.folder) else file).as_posix()

    def _oriented(self, check: Check, written: Collection[Path]) -> Check:
        output, golden = self.copy.twin(check.output), self.copy.twin(check.golden)
        is_swapped = output not in written and (golden in written or (output in self.saved and not golden.exists()))
        return replace(check, output=golden if is_swapped else output, golden=output if is_swapped else golden)

    def _is_complete(self, check: Check, written: Collection[Path]) -> bool:
        """A script may also name the files of cases that did not run. Neither of those exists."""
        if check.golden.exists() and check.output not in written:
            text = _("The program did not write {output}, which is to be compared with {golden}.")
            self.failures.append(text.format(output=self.spelling(check.output), golden=self.spelling(check.golden)))
        return check.output in written and check.golden.exists()

    def _opened(self, file: Path, check: Check | None) -> ProgramOutput:
        if is_npy(file):
            actual = open_tensor(file)
            self.from_host += [file] * bool(check)
            return ProgramOutput(
                file.stem, file, actual, open_tensor(check.golden, None, actual.shape) if check else None
            )
        content = file.read_bytes()
        origin, start = self._origin(content)
        if origin and not start:
            origin.memory.name = file.stem
        self.from_host += [file] * bool(check and (not origin or origin.is_derived))
        unwritten = None if not origin or origin.unwritten is None else origin.unwritten[start:][: len(content)]
        declared, shape = (origin.dtype, origin.shape) if origin else (None, None)
        stored = origin and self._stored_dtype(origin.memory)
        if not check:
            return ProgramOutput(file.stem, file, _tensor(file, declared or stored or UINT8, shape, unwritten))
        saved = self._golden_contents(check.golden)
        is_as_long = len(content) == check.golden.stat().st_size
        if is_as_long and saved.dtype and saved.dtype.kind == "complex":  # a kernel stores the parts as floats
            declared = saved.dtype
        dtype = declared or _output_dtype(saved.dtype, check.dtype, stored, is_as_long)
        holds_codes = saved.dtype and saved.dtype.is_integral and (is_as_long or saved.dtype.bits == dtype.bits)
        golden_dtype = dtype if holds_codes else saved.dtype or dtype
        golden = open_tensor(check.golden) if is_npy(check.golden) else _tensor(check.golden, golden_dtype, saved.shape)
        actual = _tensor(file, dtype, golden.shape, unwritten)
        if actual.size == golden.size or self._is_padded(actual, golden):
            unwritten = None if unwritten is None else unwritten[: dtype.nbytes(golden.size)]
            actual = _tensor(file, dtype, golden.shape, unwritten, golden.size)
            if origin and actual.unwritten is not None:
                region = Region(origin.memory, dtype, start, actual.size)
                report_undefined(self.hazards, self.trace, region, actual.unwritten)
            return ProgramOutput(file.stem, file, actual, golden)
        return ProgramOutput(file.stem, file, actual)

    def _golden_contents(self, golden: Path) -> Saved:
        if is_npy(golden):
            tensor = open_tensor(golden)
            return Saved(tensor.dtype, tensor.shape)
        return self.saved.get(golden, Saved(None, ()))

    def _is_padded(self, actual: Tensor, golden: Tensor) -> bool:
        """Whether the output is longer only by the rest of a block, or by elements that nothing wrote."""
        assert actual.path and golden.path
        excess = actual.size - golden.size
        is_blank = actual.unwritten is not None and bool(actual.unwritten[golden.size :].all())
        is_padded = golden.size > 0 and excess > 0 and (actual.dtype.nbytes(excess) < BLOCK_BYTES or is_blank)
        text = _(
            "{output} holds {count:,} elements of {dtype}, and {golden} holds {wanted:,} of {golden_dtype}."
        ).format(
            output=self.spelling(actual.path),
            count=actual.size,
            dtype=actual.dtype.name,
            golden=self.spelling(golden.path),
            wanted=golden.size,
            golden_dtype=golden.dtype.name,
        )
        if is_padded:
            self.notes.append(text + " " + _("The rest is padding, and was not compared."))
        else:
            self.failures.append(text)
        return is_padded

    def _origin(self, content: bytes) -> tuple[Stored | None, int]:
        """The device memory that these bytes came from, and where in it."""
        fitting = [each for each in reversed(self.stored) if content and each.content.startswith(content)]
        if fitting:  # blank memory begins with zeros too, so the nearest in size
            return min(fitting, key=lambda each: (len(each.content), each.is_derived)), 0
        places = ((each, each.content.find(content)) for each in reversed(self.stored) if len(content) >= BLOCK_BYTES)
        return next(((each, start) for each, start in places if start >= 0), (None, 0))

    def _stored_dtype(self, memory: Memory) -> DType | None:
        regions = (write.region for record in reversed(self.trace) for write in record.writes)
        return next((region.dtype for region in regions if region.memory is memory), None)


def _output_dtype(saved: DType | None, verified: DType | None, stored: DType | None, is_as_long: bool) -> DType:
    """From what the golden was saved as, what the verifying script reads, and what the kernel stored."""
    if not saved or not is_as_long:
        return verified or stored or saved or UINT8
    # NumPy lacks the narrow floats, so a script saves their bits as integers.
    narrow = (each for each in (stored, BFLOAT16 if verified is BFLOAT16 else None) if each and each.kind == "float")
    return next((each for each in narrow if saved.is_integral and each.bits == saved.bits <= 16), saved)


def _tensor(
    file: Path, dtype: DType, shape: Shape | None, unwritten: Array | None = None, count: int | None = None
) -> Tensor:
    """The first `count` elements of a raw file, or all. It is flat where the shape does not fit."""
    data = FileData(file, stamp(file))
    count = data.stamp.size * 8 // dtype.bits if count is None else count
    if unwritten is not None and dtype.bits >= 8:
        unwritten = np.asarray(unwritten[: dtype.nbytes(count)].reshape(count, dtype.bits // 8).any(axis=1))
    elif unwritten is not None:
        unwritten = unwritten[np.arange(count) * dtype.bits // 8]
    shape = shape if shape and math.prod(shape) == count else (count,)
    unwritten = unwritten if unwritten is not None and unwritten.any() else None
    return Tensor(dtype, shape, data, file.stem, unwritten, fails_unwritten=True)
