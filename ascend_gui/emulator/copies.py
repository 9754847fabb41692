"""DataCopy. Unlike vector strides, its strides are gaps from the end of one piece to the start of the next."""

from dataclasses import asdict, dataclass

from ascend_gui.emulator.core import current_core
from ascend_gui.emulator.memory import Access, Region
from ascend_gui.emulator.patterns import Pattern, Pieces, Span
from ascend_gui.i18n import _


@dataclass
class DataCopyParams:
    block_count: int = 1
    block_len: int = 0
    src_stride: int = 0
    dst_stride: int = 0


def data_copy(dst: Region, src: Region, count: int | DataCopyParams) -> None:
    core, per_block = current_core(), src.dtype.per_block
    if dst.dtype is not src.dtype:
        raise core.fault("DataCopy", _("its operands must have one dtype."))
    patterns: list[Pattern]
    if isinstance(count, DataCopyParams):
        for name, value in asdict(count).items():
            core.require_range("DataCopy", name, value, 0, 4095 if name == "block_count" else 65535)
        patterns = [
            Pieces(count.block_count, count.block_len * per_block, (count.block_len + gap) * per_block)
            for gap in (count.dst_stride, count.src_stride)
        ]
    else:
        core.require_range("DataCopy", "count", count, 0, 2**32 - 1)
        if dropped := count % per_block:
            note = _("DataCopy moves whole 32-byte blocks, so it dropped the last {dropped} of {count} elements.")
            core.device.note(note.format(dropped=dropped, count=count))
        patterns = [Span(count - dropped)] * 2
    target, source = Access(dst, patterns[0]), Access(src, patterns[1])
    core.issue("DataCopy", (target,), (source,), count)
    target.write(source.read(), source.defined())
