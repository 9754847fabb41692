"""TCubeTiling, and the classes that fill it in on the host. The numbers are valid, but are not CANN's."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from ascend_gui.emulator.kernel.structs import Field, Struct
from ascend_gui.emulator.kernel.tensors import TPosition
from ascend_gui.emulator.library.namespaces import ADV, HOST
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.i18n import N_
from ascend_gui.tensors.dtypes import INT32
from ascend_gui.tensors.layouts import FRACTAL_ROWS
from ascend_gui.tensors.shapes import round_up

_LAYOUTS = [f"{matrix}LayoutInfo{axis}" for matrix in "AB" for axis in "BSNGD"]
_LAYOUTS += [f"CLayoutInfo{axis}" for axis in ("B", "S1", "N", "G", "S2")]
CPP_FIELDS = f"""usedCoreNum M N Ka Kb singleCoreM singleCoreN singleCoreK baseM baseN baseK depthA1 depthB1 stepM stepN
isBias transLength iterateOrder shareMode shareL1Size shareL0CSize shareUbSize batchM batchN singleBatchM singleBatchN
stepKa stepKb depthAL1CacheUB depthBL1CacheUB dbL0A dbL0B dbL0C {" ".join(_LAYOUTS)} BatchNum mxTypePara""".split()
_PYASC_SPELLINGS = {"ka": "k_a", "kb": "k_b", "l0_": "l0", "al1": "a_l1", "bl1": "b_l1", "layout": "_layout"}
NOT_CANNS = N_("The Matmul tiling's numbers are valid, but are not those that CANN would pick.")
_USUAL_BASES = 128, 256, 64  # M, N and K
_BASES_FOR_UB = 128, 128, 64


def _field_name(cpp_name: str) -> str:
    name = snake_case(cpp_name)
    for ours, theirs in _PYASC_SPELLINGS.items():
        name = name.replace(ours, theirs)
    return name.replace("l0csize", "l0c_size")


FIELDS = [*map(_field_name, CPP_FIELDS)]


class _Number(int):
    def ceildiv(self, other: int) -> "_Number":
        return _Number(-(-self // other))

    def __sub__(self, other: int) -> "_Number":
        return _Number(int(self) - other)


class TCubeTiling(Struct):
    locals().update({name: Field(INT32) for name in FIELDS})

    def __setattr__(self, key: str, value: Any) -> None:
        object.__setattr__(self, key, _Number(value))


class MatrixTraverse(IntEnum):
    NOSET = 0
    FIRSTM = 1
    FIRSTN = 2


@dataclass
class _Split:
    """How one axis of the product is shared among cores."""

    whole: int
    single: int
    base: int

    @property
    def count(self) -> int:
        return -(-self.whole // self.single)

    @property
    def is_even(self) -> bool:
        return not self.whole % self.single and (not self.single % self.base or self.single < self.base)


class MatmulApiTiling:
    """Each setter returns 0, as the vendor's do when they succeed."""

    def __init__(self, platform: object = None) -> None:
        self.fields: dict[str, int] = {}
        self.shape = self.single = self.fixed = self.largest_base = self.largest_single = (-1, -1, -1)
        self.alignment, self.cores, self.splits_k, self.usual_bases = (1, 1, 1), 1, False, _USUAL_BASES

    def _keep(self, **settings: Any) -> int:
        vars(self).update(settings)
        return 0

    def _set(self, names: str, *values: int) -> int:
        self.fields.update(zip(names.split(), map(int, values), strict=True))
        return 0

    splits_m = splits_n = True
    smallest_shares = 1, 1, 1

    def _changes_only_speed(self, *_arguments: object, **_named: object) -> int:
        """Types, formats and buffer sizes guide CANN's choice of tiles. Ours fit any of them."""
        return 0

    set_bias_type = set_buffer_space = _changes_only_speed
    set_dequant_type = set_double_buffer = set_matmul_config_params = _changes_only_speed
    set_sparse = _changes_only_speed

    def set_mad_type(self, mad_type: int | str) -> int:
        """MX kernels assume that a small product is not shared out."""
        return self._keep(smallest_shares=_USUAL_BASES) if mad_type in (2, "MXMODE") else 0

    def set_scale_a_type(self, pos: int = TPosition.GM, *_arguments: object, **_named: object) -> int:
        return self._keep(splits_m=self.splits_m and pos != TPosition.TSCM)

    def set_scale_b_type(self, pos: int = TPosition.GM, *_arguments: object, **_named: object) -> int:
        return self._keep(splits_n=self.splits_n and pos != TPosition.TSCM)

    def set_a_type(self, pos: int = TPosition.GM, *_arguments: object, **_named: object) -> int:
        """A matrix in L1 is whole on each core, so its rows are not shared out. Nor are the columns of such a B."""
        return self._keep(splits_m=pos != TPosition.TSCM)

    def set_b_type(self, pos: int = TPosition.GM, *_arguments: object, **_named: object) -> int:
        return self._keep(splits_n=pos != TPosition.TSCM)

    def set_c_type(self, pos: int = TPosition.GM, *_arguments: object, **_named: object) -> int:
        """A kernel that takes its result in UB often keeps two tiles there."""
        return self._keep(usual_bases=_USUAL_BASES if pos == TPosition.GM else _BASES_FOR_UB)

    def set_shape(self, m: int, n: int, k: int) -> int:
        return self._keep(shape=(m, n, k))

    def set_org_shape(self, m: int, n: int, ka: int, kb: int | None = None) -> int:
        return self._set("m n k_a k_b", m, n, ka, ka if kb is None else kb)

    def set_fix_split(self, base_m: int = -1, base_n: int = -1, base_k: int = -1) -> int:
        return self._keep(fixed=(base_m, base_n, base_k))

    def set_split_range(self, *limits: int) -> int:
        return self._keep(largest_base=(*limits, -1, -1, -1)[:3])

    def enable_bias(self, is_bias: bool = False) -> int:
        return self._set("is_bias", is_bias)

    set_bias = enable_bias

    def set_traverse(self, traverse: int) -> int:
        return self._set("iterate_order", traverse == MatrixTraverse.FIRSTN)

    def set_a_layout(self, *sizes: int) -> int:
        return self._set(" ".join(map(_field_name, _LAYOUTS[:5])), *sizes)

    def set_b_layout(self, *sizes: int) -> int:
        return self._set(" ".join(map(_field_name, _LAYOUTS[5:10])), *sizes)

    def set_c_layout(self, *sizes: int) -> int:
        return self._set(" ".join(map(_field_name, _LAYOUTS[10:])), *sizes)

    def set_batch_num(self, batch: int) -> int:
        return self._set("batch_num", batch)

    def set_batch_info_for_normal(self, batch_a: int, batch_b: int, m: int, n: int, k: int) -> int:
        self.set_a_layout(batch_a, m, 1, 1, k)
        self.set_b_layout(batch_b, k, 1, 1, n)
        return self.set_c_layout(max(batch_a, batch_b), m, 1, 1, n)

    def get_tiling(self, tiling: TCubeTiling) -> int:
        """Gives -1 if the shapes are not known, or a fixed split does not lie on whole fractals."""
        original = [self.fields.get(name, -1) for name in ("m", "n", "k_a")]
        shape = [given if given > 0 else whole for given, whole in zip(self.shape, original, strict=True)]
        if min(shape) <= 0 or any(base > 0 and base % FRACTAL_ROWS for base in self.fixed[:2]):
            return -1
        self.splits = m, n, k = max(self._choices(shape), key=self._merit)
        ones = {name: 1 for name in FIELDS if name.startswith(("depth", "step", "db")) and "cache" not in name}
        values = {"m": m.whole, "n": n.whole, "k_a": k.whole, "k_b": k.whole, **ones, **self.fields}
        for name, split in zip("mnk", self.splits, strict=True):
            values |= {f"single_core_{name}": split.single, f"base_{name}": split.base}
        for name, value in (values | {"used_core_num": m.count * n.count * k.count}).items():
            setattr(tiling, name, value)
        return 0

    def _choices(self, shape: list[int]) -> Iterator[tuple[_Split, _Split, _Split]]:
        cores = 1 if self.fields.get("batch_num") else max(self.cores, 1)
        for down in range(1, cores + 1 if self.splits_m else 2):
            for across in range(1, cores // down + 1 if self.splits_n else 2):
                deep = cores // (down * across) if self.splits_k else 1
                yield self._split(0, shape[0], down), self._split(1, shape[1], across), self._split(2, shape[2], deep)

    def _split(self, axis: int, whole: int, parts: int) -> _Split:
        fixed, most = self.fixed[axis], self.largest_base[axis]
        unit = round_up(fixed if fixed > 0 else FRACTAL_ROWS * (1 + (axis == 2)), self.alignment[axis])
        share = max(-(-whole // parts), self.smallest_shares[axis])
        single = self.single[axis] if self.single[axis] > 0 else min(round_up(share, unit), whole)
        single = min(single, self.largest_single[axis]) if self.largest_single[axis] > 0 else single
        padded, limit = round_up(single, FRACTAL_ROWS), most if most >= FRACTAL_ROWS else self.usual_bases[axis]
        sizes = range(FRACTAL_ROWS, min(padded, limit) + 1, FRACTAL_ROWS)
        return _Split(whole, single, fixed if fixed > 0 else max(size for size in sizes if not padded % size))

    def _merit(self, splits: tuple[_Split, _Split, _Split]) -> tuple[int, ...]:
        """Kernels often assume pairs of cores, even shares, a share one fixed tile wide, or else that M is split."""
        m, n, k = splits
        used = m.count * n.count * k.count
        is_paired = bool(self.cores % 2 or not used % 2)
        is_even, is_narrow = m.is_even and n.is_even, n.single == self.fixed[1]
        return used <= self.cores, is_paired, is_even, used, is_narrow, -m.single - n.single, m.count

    def get_base_m(self) -> int:
        return self.splits[0].base

    def get_base_n(self) -> int:
        return self.splits[1].base

    def get_base_k(self) -> int:
        return self.splits[2].base


class MultiCoreMatmulTiling(MatmulApiTiling):
    def set_dim(self, dim: int) -> int:
        return self._keep(cores=dim)

    def set_single_shape(self, m: int = -1, n: int = -1, k: int = -1) -> int:
        return self._keep(single=(m, n, k))

    def set_single_range(self, *limits: int) -> int:
        return self._keep(largest_single=(*limits, -1, -1, -1)[:3])

    def set_align_split(self, m: int, n: int, k: int) -> int:
        return self._keep(alignment=(max(m, 1), max(n, 1), max(k, 1)))

    def enable_multi_core_split_k(self, flag: bool) -> int:
        return self._keep(splits_k=flag)

    set_split_k = enable_multi_core_split_k


class _Names:
    """An enum of the vendor's whose value no call here reads."""

    def __getattr__(self, name: str) -> str:
        return name


ADV.own["TCubeTiling"] = TCubeTiling
HOST.own.update(
    MatmulApiTiling=MatmulApiTiling,
    BatchMatmulTiling=MatmulApiTiling,
    MultiCoreMatmulTiling=MultiCoreMatmulTiling,
    MatrixTraverse=MatrixTraverse,
    get_ascendc_platform=lambda: None,
    **dict.fromkeys(("DataType", "DequantType", "MatrixMadType"), _Names()),
)
