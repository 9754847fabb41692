"""IterateBatch and IterateNBatch: many small products, whose matrices lie in a layout such as BSNGD."""

from typing import Any

from ascend_gui.emulator.library.matmul.factors import alone
from ascend_gui.emulator.library.matmul.operands import CubeFormat, LayoutMode, Operand, in_batch, matrix
from ascend_gui.emulator.library.matmul.products import Products
from ascend_gui.emulator.library.matmul.tiling import FIELDS
from ascend_gui.emulator.machine.checks import not_emulated, require_tensors
from ascend_gui.emulator.machine.core import current_core, fault
from ascend_gui.emulator.machine.declaring import instruction
from ascend_gui.emulator.machine.instruction import Pipe, Trait
from ascend_gui.emulator.machine.memory import Access, Region
from ascend_gui.emulator.machine.support import Support
from ascend_gui.i18n import _
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up

_WAITS = "bool sync = true, bool wait_iterate_batch = false"
_COUNTS = "uint32_t batch_a, uint32_t batch_b, bool en_sequential_write"
_STRIDES = "uint32_t matrix_stride_a = 0, uint32_t matrix_stride_b = 0, uint32_t matrix_stride_c = 0"
_N_BATCH = Support("* | * | | | |")


class Batches(Products):
    @instruction(
        "Matmul::IterateBatch",
        Pipe.MTE3,
        f"<{_WAITS}, T>(Tensor<T> tensor, {_COUNTS}, {_STRIDES}, bool en_partial_sum = false, uint8_t en_atomic = 0)",
    )
    def iterate_batch(
        self,
        tensor: Region,
        batch_a: int = 0,
        batch_b: int = 0,
        en_sequential_write: bool = False,
        matrix_stride_a: int = 0,
        matrix_stride_b: int = 0,
        matrix_stride_c: int = 0,
        en_partial_sum: bool = False,
        en_atomic: int = 0,
        **_waits: bool,
    ) -> None:
        """Computes a batch of products. The side with fewer matrices is broadcast."""
        self._require_operands()
        if self.task.batches or not batch_a:  # a cube core's form has two other arguments in these places
            en_partial_sum, en_atomic = en_partial_sum or bool(batch_a), en_atomic or batch_b
            batch_a, batch_b = self.task.batches or self._batches_of_tiling()
        if en_partial_sum:
            raise not_emulated("enPartialSum")
        strides = matrix_stride_a, matrix_stride_b, matrix_stride_c
        self._batch(tensor, 0, (batch_a, batch_b), strides, bool(en_sequential_write), en_atomic)

    @instruction(
        "Matmul::IterateNBatch", Pipe.MTE3, f"<{_WAITS}>(uint32_t batch_loop, {_COUNTS}, {_STRIDES})", support=_N_BATCH
    )
    def iterate_n_batch(
        self,
        batch_loop: int,
        batch_a: int,
        batch_b: int,
        en_sequential_write: bool = False,
        matrix_stride_a: int = 0,
        matrix_stride_b: int = 0,
        matrix_stride_c: int = 0,
        **_waits: bool,
    ) -> None:
        """IterateBatch for one batch after another, into the workspace."""
        self._fetched, strides = 0, (matrix_stride_a, matrix_stride_b, matrix_stride_c)
        for loop in range(batch_loop):
            self._batch(self._in_workspace(0), loop, (batch_a, batch_b), strides, bool(en_sequential_write), 0)

    @instruction(
        "Matmul::GetBatchTensorC",
        Pipe.MTE2,
        f"<bool sync = true, T>(Local<T> tensor, {_COUNTS} = false)",
        traits=Trait.MOVES,
        support=_N_BATCH,
        called_as="GetBatchTensorC GetBatchC",
    )
    def get_batch_tensor_c(self, *given: Any, **named: Any) -> Any:
        """Copies the next batch of IterateNBatch to UB. With no tensor, it gives that part of the workspace."""
        if "tensor" in named or (given and isinstance(given[0], Region)):
            return self._copy_batch(*given, **named)
        return self._in_workspace(self.next_batch(*given, **named))

    @instruction("Matmul::NextBatch", None, "(uint32_t batch_a, uint32_t batch_b) -> int64_t", support=_N_BATCH)
    def next_batch(self, batch_a: int, batch_b: int, *_unused: bool, **_also_unused: bool) -> int:
        """GetBatchTensorC with no tensor: where the next batch lies in the workspace."""
        (m, n, _k), self._fetched = self.task.single, self._fetched + 1
        return int((self._fetched - 1) * max(batch_a, batch_b) * m * n)

    def _copy_batch(self, tensor: Region, batch_a: int, batch_b: int, *_unused: bool, **_also_unused: bool) -> None:
        require_tensors(tensor)
        count, shape = max(batch_a, batch_b) // self._summed(), self.task.single[:2]
        for number in range(count):
            source = self._of_batch(2, Operand(self._in_workspace(0)), shape, self._fetched * count + number)
            target = self._of_batch(2, Operand(tensor), shape, number, is_packed=True)
            with alone():
                current_core().issue((target,), (source,))
                target.copy(source)
            self._fill_rows(target)
        self._fetched += 1

    def _batches_of_tiling(self) -> tuple[int, int]:
        if self.types[0].layout is LayoutMode.NORMAL:
            return self._layout(0)[0], self._layout(1)[0]
        return self.tiling.batch_num, self.tiling.batch_num

    def _layout(self, side: int) -> list[int]:
        return [getattr(self.tiling, name) for name in FIELDS if name.startswith(f"{'abc'[side]}_layout")]

    def _summed(self) -> int:
        """How many products make one matrix of C. If only C has no axis G, they are summed along it."""
        a, b, c = (self._layout(side)[3] for side in range(3))
        return max(a, b, 1) if c == 1 and self.types[2].layout not in (LayoutMode.NONE, LayoutMode.NORMAL) else 1

    def _batch(
        self, tensor: Region, loop: int, counts: tuple[int, int], strides: tuple[int, ...], packs: bool, en_atomic: int
    ) -> None:
        operands, share, (m, n, k), count = self._require_operands(), self._share, self.task.single, max(counts)
        require_tensors(tensor)
        if self.options.callbacks or self.task.scale_a or self.task.sparse_index:
            raise not_emulated(_("A batch with callbacks, scales or a sparse B"))
        if not min(counts) or count % min(counts) or count % (summed := self._summed()):
            raise fault(_("each batch count must divide the other."))
        for number in range(loop * count, (loop + 1) * count):
            factors = [
                self._of_batch(side, operands[side], shape, number * counts[side] // count, strides[side])
                for side, shape in enumerate([(m, k), (k, n)])
            ]
            result, term = divmod(number, summed)
            starts = [self._sums_of(share)] if term else self._bias_of(share, result * n * self.options.is_bias_batch)
            if term < summed - 1:
                with alone():
                    self._multiply(self._sums_of(share), share, factors, starts)
                continue
            c = self._of_batch(2, Operand(tensor), (m, n), result, strides[2], is_packed=packs)
            with alone(en_atomic, tensor.dtype):
                self._multiply(c, share, factors, starts, converts=True)
            self._fill_rows(c)

    def _of_batch(
        self,
        side: int,
        operand: Operand,
        shape: tuple[int, ...],
        number: int,
        stride: int = 0,
        *,
        is_packed: bool = False,
    ) -> Access:
        """One matrix of A, B or C."""
        kind, (tensor, transposed), (rows, columns) = self.types[side], operand, shape
        c0 = self._c0_of_result(tensor.dtype) if side == 2 else tensor.dtype.per_block
        height, width = (columns, rows) if transposed else (rows, columns)
        sizes, layout = self._layout(side), LayoutMode.NORMAL if is_packed else kind.layout
        if kind.format in (CubeFormat.ND_ALIGN, CubeFormat.NZ):
            width, sizes[4] = round_up(width, c0), round_up(sizes[4], c0)
        if kind.format is CubeFormat.NZ:
            height, layout = round_up(height, FRACTAL_ROWS), LayoutMode.NORMAL
        start, pitch = in_batch(layout, sizes, (height, width), number)
        pattern = matrix(
            kind.format, (rows, columns), (pitch, height) if transposed else (height, pitch), c0, transposed
        )
        return Access(tensor[number * stride if stride else start :], pattern)
