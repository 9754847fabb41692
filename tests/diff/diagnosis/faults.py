"""Synthetic faults: each function spoils a healthy result in one of the ways that its pattern is known for."""

import ml_dtypes
import numpy as np

from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.tensors.arrays import from_array

FLOATS = ("float16", "bfloat16", "float32")
INTEGERS = ("int8", "int16", "int32")
FAULTS = {}


def numpy_type(name):
    return np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)


class Scene:
    """A golden, and an actual that starts healthy. Both are float64 until `tensors` rounds them."""

    def __init__(self, rng, noisy, scale=1):
        self.rng, self.noisy, self.scale = rng, noisy, scale
        self.hints, self.needs_shape = Hints(), False
        self.use(*FLOATS, *FLOATS, *INTEGERS)

    def use(self, *dtypes):
        self.dtype = numpy_type(self.pick(*dtypes))
        self.block = 32 // self.dtype.itemsize
        self.is_float = self.dtype.kind != "i"

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def rows(self, low=8, high=96):
        return self.between(low, high) * self.scale

    def ragged(self, low=40, high=700):
        length = self.between(low, high)
        return length + (length % self.block == 0)

    def values(self, shape, kind=None):
        if not self.is_float:
            return self.rng.integers(-100, 100, shape).astype(float)
        kind = kind or self.pick("normal", "normal", "uniform", "relu")
        values = self.rng.uniform(1, 10, shape) if kind == "uniform" else self.rng.normal(size=shape)
        return np.maximum(values, 0) if kind == "relu" else values

    def start(self, *shape, kind=None, golden=None):
        """Gives the actual. With noise, its floats are up to one step off."""
        self.size = self.pick(0.05, 1, 1, 20) if self.is_float else 1
        golden = self.values(shape, kind) * self.size if golden is None else golden
        self.golden = self.rounded(golden)
        noise = self.rng.uniform(-1, 1, golden.shape) * self.step * 0.7 * self.noisy
        self.actual = self.rounded(self.golden * (1 + noise))
        return self.actual

    @property
    def step(self):
        return float(ml_dtypes.finfo(self.dtype).eps) if self.is_float else 0

    def rounded(self, values):
        return values.astype(self.dtype).astype(float)

    def garbage(self, shape):
        return self.values(shape, "normal") * self.size * self.pick(1, 1, 30) if self.is_float else self.values(shape)

    def tensors(self):
        shape = self.golden.shape if self.needs_shape or self.rng.random() < 0.6 else (self.golden.size,)
        return [from_array(side.astype(self.dtype).reshape(shape)) for side in (self.actual, self.golden)]


def fault(*patterns):
    """The first causes that are true of the fault. None stands for no cause, where the data cannot tell."""
    return lambda spoil: FAULTS.setdefault(spoil.__name__, (spoil, patterns))


@fault("core-slice", "unwritten")
def idle_cores(s):
    cores = s.pick(2, 4, 8, 8, 20, 24, 40)
    a = s.start(cores * s.rows(1, 6), s.between(32, 400)).reshape(cores, -1)
    a[s.pick(slice(s.between(1, cores - 1), None), s.between(0, cores - 1))] = 0


@fault("core-slice", "unwritten")
def idle_cores_of_an_uneven_split(s):
    a, cores = s.start(s.ragged(3000, 60000) * s.scale), s.pick(4, 8, 20)
    share = -(-a.size // (cores * s.block)) * s.block
    a[share * s.between(1, cores - 2) :] = 0


@fault("core-slice", "unwritten")
def idle_rectangles(s):
    down, across, height, width = s.pick(2, 4), s.pick(2, 3, 4), 16 * s.rows(1, 3), 16 * s.between(3, 9)
    a = s.start(down * height, across * width).reshape(down, height, across, width)
    a[s.between(0, down - 1), :, s.between(0, across - 1)] = 0


@fault("row-pitch", "layout")
def rows_at_another_pitch(s):
    rows, row = s.rows(), s.ragged(5, 500)
    a, pitch = s.start(rows, row), row + -row % s.block
    if s.pick(True, False):
        s.actual = np.pad(a, ((0, 0), (0, pitch - row))).ravel()[: a.size]
    else:
        s.actual = np.pad(a.ravel(), (0, rows * (pitch - row))).reshape(rows, pitch)[:, :row]


@fault("row-pitch")
def gap_in_the_wrong_unit(s):
    rows, row, gap = s.rows(20), s.between(60, 300), s.between(1, 3)
    a = s.start(rows, row).ravel()
    s.actual = np.pad(a, (0, rows * 32 * gap)).reshape(rows, -1)[:, :row]


@fault(None)
def narrow_last_tile(s):
    tile = s.pick(64, 128)
    a = s.start(s.rows(), tile * s.between(1, 4) + s.between(5, tile - 5))
    last = a[1:, a.shape[1] // tile * tile :]
    last[:] = s.garbage(last.shape)


@fault("lane-periodic", "displaced")
def lanes(s):
    period = s.pick(2, 4, 8, 64, 128)
    a = s.start(s.rows(), 128 * s.between(1, 4)).reshape(-1, period)
    a[:, period // 2 :] = s.pick(0, 0, a[:, : period // 2])


@fault("lane-periodic")
def lanes_of_each_row(s):
    a = s.start(s.rows(), s.between(300, 900))
    a[:, np.arange(a.shape[1]) % 128 >= 64] = 0


@fault("stale-race", "displaced")
def stale_tiles(s):
    tiles, lag = s.rows(24), s.pick(1, 1, 2, -1)
    a = s.start(tiles, s.block * s.pick(4, 8, 16, 20))
    stale = s.rng.choice(np.arange(2, tiles - 1), s.between(2, tiles // 4), replace=False)
    a[stale] = a[stale - lag]


@fault("displaced")
def one_tile_behind(s):
    a = s.start(s.rows(), s.pick(128, 256, 512))
    s.actual = np.concatenate([s.garbage(a[:1].shape), a[:-1]])


@fault(None)
def spoilt_tiles(s):
    tiles = s.rows(32)
    a = s.start(tiles, s.pick(64, 128, 256))
    spoilt = s.rng.choice(tiles, s.between(3, tiles // 4), replace=False)
    a[spoilt] = s.garbage(a[spoilt].shape)


@fault("seam")
def cores_share_a_block(s):
    a, width = s.start(s.pick(4, 8, 20, 40), s.ragged(200, 2000) * s.scale, kind="normal"), s.between(1, s.block - 1)
    band = s.pick(a[1:, :width], a[:-1, -width:])
    band[:] = s.pick(0, s.garbage(band.shape))
    s.golden = s.golden.ravel()


@fault(None)
def last_fractal(s):
    s.needs_shape = True
    a = s.start(16 * s.rows(2, 8) + s.between(1, 15), s.between(32, 200))
    last = a[a.shape[0] // 16 * 16 :]
    last[:] = s.garbage(last.shape)


@fault("displaced")
def shifted(s):
    a = s.start(s.rows(), s.between(50, 500)).ravel()
    start, shift = s.pick(0, s.between(1, a.size // 2)), s.pick(1, s.block, s.between(2, 60)) * s.pick(1, -1)
    a[start:] = np.roll(a, shift)[start:]


@fault("displaced")
def rows_from_elsewhere(s):
    a = s.start(s.rows(24), s.between(50, 400))
    rows = s.rng.choice(len(a), s.between(3, 10), replace=False)
    a[rows] = a[np.roll(rows, 1)]


@fault("scale")
def scaled(s):
    s.use(*FLOATS)
    a, factor = s.start(s.rows(), s.between(20, 400), kind="normal"), s.pick(2, -1, 10, 0.5, 2**0.5, 0.9, 100)
    a *= s.pick(factor, np.where(a < 0, factor, 1), s.rng.uniform(0.5, 0.95, (len(a), 1)))


@fault("precision-noise")
def few_bits(s):
    s.use("float32")
    a = s.start(s.rows(), s.between(20, 400))
    approximate = a * (1 + s.rng.uniform(-1, 1, a.shape) * 2.0 ** -s.between(8, 11))
    s.actual = s.pick(a.astype(np.float16), a.astype(ml_dtypes.bfloat16), approximate, approximate)


@fault("precision-noise")
def approximate_half(s):
    s.use("float16")
    a = s.start(s.rows(), s.between(20, 400))
    a *= 1 + s.rng.uniform(-1, 1, a.shape) * 2.0**-7.5


@fault("accumulation", "precision-noise")
def narrow_running_sum(s):
    s.use("float32")
    terms = s.rng.uniform(0, 1, (s.rows(4, 24), s.between(600, 3000))).astype(np.float16)
    s.start(golden=terms.cumsum(axis=1, dtype=float))
    s.actual = terms.cumsum(axis=1, dtype=np.float16)


@fault(None)
def drifting_recurrence(s):
    s.use("float16", "float32")
    a, axis = s.start(s.rows(32), s.between(32, 300)), s.pick(0, 1)
    a += s.rng.normal(size=a.shape).cumsum(axis) * s.size * 0.03 / a.shape[axis] ** 0.5


@fault("special-values")
def overflow(s):
    s.use(*FLOATS)
    a = s.start(s.rows(), s.between(20, 400), kind="normal")
    limit = np.quantile(np.abs(a), s.rng.uniform(0.7, 0.99))
    s.actual = np.where(np.abs(a) > limit, s.pick(np.sign(a) * np.inf, np.nan, np.sign(a) * limit), a)


@fault("special-values")
def flushed(s):
    s.use("float16", "float32")
    least = float(np.finfo(s.dtype).smallest_normal)
    a = s.start(golden=least * 2 ** s.rng.uniform(-4, 6, (s.rows(), s.between(20, 400))))
    a[a < least] = 0


@fault("precision-noise")
def cancellation(s):
    s.use("float32")
    a = s.start(s.rows(32), s.between(100, 400), kind="normal")
    a += s.rng.normal(size=a.shape) * s.size * 2.0 ** -s.between(15, 17)


@fault("good-prefix")
def offset_not_advanced(s):
    a = s.start(s.rows(10, 120), s.block * s.pick(4, 8, 16, 32))
    doubled = np.concatenate([a, np.zeros_like(a)])[::2][1:]
    a[1:] = s.pick(a[0], doubled)
    s.golden = s.golden.ravel()


@fault("nothing-written")
def untouched(s):
    a = s.start(s.rows(1), s.between(8, 400))
    source = s.garbage(a.shape)
    s.hints = Hints((from_array(source.astype(s.dtype), label="x"),))
    a[:] = s.pick(0, source)


@fault("layout")
def fractals_as_rows(s):
    a = s.start(16 * s.rows(2, 6), s.block * s.between(2, 12))
    s.actual = a.reshape(len(a), -1, s.block).transpose(1, 0, 2)


@fault("layout")
def transposed(s):
    a = s.start(*s.pick((s.rows(), s.between(8, 200)), (s.rows(2, 4), s.between(3, 24), s.between(5, 60))))
    s.actual = a.swapaxes(-1, -2)


@fault("layout")
def channels_in_blocks(s):
    a = s.start(s.rows(1, 3), s.block * s.between(1, 3), s.between(4, 16), s.between(4, 16))
    s.actual = a.reshape(len(a), -1, s.block, *a.shape[2:]).transpose(0, 1, 3, 4, 2)


@fault("rounding")
def other_rounding_mode(s):
    s.use(*INTEGERS)
    exact = s.rng.integers(-800, 800, (s.rows(), s.between(20, 400))) / 8
    s.start(golden=np.rint(exact))
    s.actual = s.pick(np.trunc(exact), np.floor(exact), np.sign(exact) * np.floor(np.abs(exact) + 0.5))


@fault("tail-32B")
def lost_tail(s):
    a = s.start(*s.pick((1, s.ragged(100, 50000) * s.scale + 1), (s.rows(), s.ragged())))
    tail = a[:, a.shape[1] // s.block * s.block :]
    tail[:] = s.pick(0, 0, s.garbage(tail.shape))


@fault("dtype-bits")
def other_dtype(s):
    read_as, held = s.pick(
        ("float16", "bfloat16"),
        ("bfloat16", "float16"),
        ("float16", "float32"),
        ("float32", "float16"),
        ("int32", "float32"),
    )
    s.use(read_as)
    a = s.start(s.rows(), 2 * s.between(10, 200))
    data = a.astype(numpy_type(held)).tobytes().ljust(a.size * s.dtype.itemsize, b"\0")
    s.actual = np.frombuffer(data, s.dtype, a.size)


@fault("padding-border")
def wrong_pad_value(s):
    s.use(*FLOATS)
    s.needs_shape = True
    a, pad = s.start(s.rows(1, 2), s.between(2, 16), s.between(8, 32), s.between(8, 32), kind="normal"), s.between(1, 2)
    border = np.ones(a.shape, bool)
    border[..., pad:-pad, pad:-pad] = False
    a += border * s.size * s.rng.uniform(0.5, 2, (a.shape[1], 1, 1)) * s.rng.uniform(0.5, 1, a.shape[2:])
    s.hints = s.pick(Hints(), Hints(touches_padding=border.ravel().take))


@fault(None)
def unrelated(s):
    a = s.start(s.rows(1), s.between(8, 400))
    s.actual = s.pick(s.garbage(a.shape), s.rng.permutation(a.ravel()))


@fault(None, "special-values")
def scattered_errors(s):
    a = s.start(s.rows(), s.between(20, 400))
    hit = s.rng.random(a.shape) < 10 ** s.rng.uniform(-3, -0.05)
    a[hit] = s.pick(s.garbage(a.shape)[hit], 0, np.nan if s.is_float else -1)


@fault(None)
def blobs(s):
    a = s.start(s.rows(), s.between(20, 400)).ravel()
    for start in s.rng.integers(a.size, size=s.between(1, 6)):
        blob = a[start : start + s.between(1, a.size // 8)]
        blob[:] = s.garbage(blob.shape)


@fault(None)
def bad_operand_of_a_matmul(s):
    s.use(*FLOATS)
    depth = s.between(16, 128)
    left, right = s.rng.normal(size=(s.rows(), depth)), s.rng.normal(size=(depth, s.between(16, 200)))
    a, lost = s.start(golden=left @ right), s.between(1, depth // 2)
    a -= left[:, :lost] @ right[:lost]
