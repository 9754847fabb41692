"""The high-level library, against Python's own mathematics, plain loops and the figures that the vendor prints."""

import math
from statistics import fmean, pvariance

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.memory import Access
from ascend_gui.emulator.machine.notes import NoteKind
from ascend_gui.emulator.machine.patterns import Span
from tests.emulator.rig import on_core, values

adv = asc.adv
SMALL = [-0.9, -0.3, 0.1, 0.7]


def ran(name, sizes, *operands, chip="A2", dtype=None, **named):
    """Gives the outputs, which have these sizes, and the device. An array among the operands becomes a tensor."""

    def body(rig):
        given = [rig.local(each) if isinstance(each, np.ndarray) else each for each in operands]
        kinds = dtype if isinstance(dtype, tuple) else [dtype or "float32"] * len(sizes)
        outputs = [rig.blank(kind, size) for kind, size in zip(kinds, sizes, strict=True)]
        getattr(adv, name)(*outputs, *given, **named)
        return [values(each, size) for each, size in zip(outputs, sizes, strict=True)]

    return on_core(body, chip)


def result(name, size, *operands, **named):
    return ran(name, [size], *operands, **named)[0][0]


def floats(*numbers):
    return np.array(numbers, "f4").squeeze()


def random(*shape, seed=0):
    return np.random.default_rng(seed).uniform(-2, 2, shape).astype("f4")


def close(actual, expected, tolerance=2e-6):
    np.testing.assert_allclose(np.ravel(actual), np.ravel(expected), tolerance, tolerance)


def sigmoid(x):
    return (1 + math.tanh(x / 2)) / 2


def gelu(x):
    return x / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


@pytest.mark.parametrize(
    ("name", "inputs", "function"),
    [
        *((name, SMALL, getattr(math, name)) for name in ("sin", "cos", "tan", "asin", "acos", "atan")),
        *((name, SMALL, getattr(math, name)) for name in ("sinh", "cosh", "tanh")),
        *((name, SMALL, getattr(math, name)) for name in ("asinh", "atanh", "erf", "erfc", "lgamma", "exp")),
        *((name, [1, 1.5, 8, 1000], getattr(math, name)) for name in ("acosh", "log", "log2", "log10")),
        *((name, [-2.5, -0.2, 0.5, 3.9], getattr(math, name)) for name in ("floor", "ceil", "trunc")),
        ("round", [-2.5, 0.5, 1.5, 3.4], round),
        ("frac", [-258.25, 5592.625, 0, 3], lambda x: math.modf(x)[0]),
        ("sign", [-3, 0, 0.1, 7], lambda x: (x > 0) - (x < 0)),
        ("digamma", [-1.5, 0.25, 1, 30], lambda x: (math.lgamma(x + 1e-5) - math.lgamma(x - 1e-5)) / 2e-5),
        ("sigmoid", [-200, -1, 2, 200], sigmoid),
        ("silu", SMALL, lambda x: x * sigmoid(x)),
        ("gelu", [-30, -1, 0.5, 30], gelu),
        ("faster_gelu", SMALL, lambda x: x * math.exp(0.851 * (x - abs(x))) / (1 + math.exp(-1.702 * abs(x)))),
    ],
)
def test_a_function_of_each_element(name, inputs, function):
    close(result(name, 4, floats(inputs), 4), [function(x) for x in floats(inputs).tolist()])


@pytest.mark.parametrize(
    ("name", "function", "scalars"),
    [
        ("fmod", math.fmod, ()),
        ("power", math.pow, ()),
        ("ge_glu", lambda x, gate: x * gelu(gate), ()),
        ("re_glu", lambda x, gate: x * max(gate, 0), ()),
        ("swi_glu", lambda x, gate: x * gate * sigmoid(2 * gate), (2,)),
    ],
)
def test_a_function_of_two_elements(name, function, scalars):
    first, second = floats(2, -3, 0.5, 7), floats(1.5, 2, -1, 3)
    close(result(name, 4, first, second, *scalars, 4), list(map(function, first.tolist(), second.tolist())))


@pytest.mark.parametrize(
    ("name", "operands", "expected", "settings"),
    [
        ("faster_gelu_v2", [floats(-1.251, 1.074, -6.137, 5.633)], [-0.1411, 0.916, 0, 5.633], {}),
        ("swish", [floats(0, 1, -1, 9), 2], [0, sigmoid(2), -sigmoid(-2), 9], {}),
        ("clamp_min", [floats(1, 2, 3, 4), 2.5], [2.5, 2.5, 3, 4], {}),
        ("clamp_max", [floats(1, 2, 3, 4), 2.5], [1, 2, 2.5, 2.5], {}),
        ("power", [2, floats(0, 1, -1, 10)], [1, 2, 0.5, 1024], {}),
        ("power", [np.array([2, -1, 1, 3], "i4"), np.array([-1, -3, -2, 4], "i4")], [0, -1, 1, 81], {"dtype": "int32"}),
        ("xor", [np.array([5, -1, 0, 3], "i2"), np.array([3, 1, 0, 3], "i2")], [6, -2, 0, 0], {"dtype": "int16"}),
    ],
)
def test_printed_and_worked_figures(name, operands, expected, settings):
    close(result(name, 4, *operands, 4, **settings), expected, 1e-3)


BITS = np.array([5, -1, 0, 3], "i2"), np.array([3, 1, 0, 0], "i2")
SPECIAL = floats(np.nan, np.inf, 0, 2.5)


@pytest.mark.parametrize(
    ("name", "operands", "dtype", "expected"),
    [
        ("rint", [floats(0.5, 1.5, -2.5, 2.6)], "float32", [0, 2, -2, 3]),
        ("hypot", [floats(3, 5, 0, 8), floats(4, 12, 0, 15)], "float32", [5, 13, 0, 17]),
        ("fma", [floats(1, 2, 3, 4)] * 3, "float32", [2, 6, 12, 20]),
        ("is_nan", [SPECIAL], "bool", [1, 0, 0, 0]),
        ("is_inf", [SPECIAL], "bool", [0, 1, 0, 0]),
        ("is_finite", [SPECIAL], "float32", [0, 0, 1, 1]),
        ("clamp", [floats(1, 2, 3, 4), 2, floats(9, 9, 2.5, 1)], "float32", [2, 2, 2.5, 1]),
        ("where", [floats(1, 2, 3, 4), -1, np.array([1, 0, 0, 1], bool)], "float32", [1, -1, -1, 4]),
        ("bitwise_not", BITS[:1], "int16", [-6, 0, -1, -4]),
        ("bitwise_and", BITS, "int16", [1, 1, 0, 0]),
        ("bitwise_or", BITS, "int16", [7, -1, 0, 3]),
        ("bitwise_xor", BITS, "int16", [6, -2, 0, 3]),
        ("logical_not", BITS[:1], "bool", [0, 0, 1, 0]),
        ("logical_and", BITS, "bool", [1, 1, 0, 0]),
        ("logical_or", BITS, "bool", [1, 1, 0, 1]),
        ("logical_ands", [BITS[0], 2], "bool", [1, 1, 0, 1]),
        ("logical_ors", [BITS[1], 0], "bool", [1, 1, 0, 0]),
        ("logical_xor", BITS, "bool", [0, 0, 0, 1]),
    ],
)
def test_calls_that_only_the_950_has(name, operands, dtype, expected):
    assert result(name, 4, *operands, 4, dtype=dtype, chip="950").tolist() == expected
    with pytest.raises(KernelFault, match="does not"):
        result(name, 4, *operands, 4, dtype=dtype)


def test_sin_cos_has_two_results_and_axpy_reads_its_own():
    (sines, cosines), _device = ran("sin_cos", [4, 4], floats(SMALL), 4, chip="950")
    close([sines, cosines], [[function(x) for x in SMALL] for function in (math.sin, math.cos)])

    def body(rig):
        adv.axpy(dst := rig.local(floats(1, 2)), rig.local(np.array([3, 4], "f2")), 2, 2)
        return values(dst, 2).tolist()

    assert on_core(body)[0] == [7, 10]


def test_a_call_is_one_step_that_spoils_its_work_space_and_says_that_it_is_not_exact():
    def body(rig):
        src, work = rig.local(random(64)), rig.local(np.ones(1024, "u1"))
        adv.sin(rig.blank("float32", 64), src, 64, work)
        return Access(work, Span(32)).defined()

    real, device = on_core(body)
    assert not np.any(real)
    assert [(record.name, record.pipe.name) for record in device.trace] == [("Sin", "V")]
    assert [note.kind for note in device.notes] == [NoteKind.APPROXIMATE]
    assert device.trace[0].sources(0, 9)[0].tolist() == [9]


def test_operands_that_overlap_are_noted_only_where_the_vendor_forbids_it():
    def notes(name):
        _none, device = on_core(lambda rig: getattr(adv, name)(x := rig.local(random(8)), x, 8))
        return [note for note in device.notes if note.kind is NoteKind.PITFALL]

    assert "overlap" in notes("floor")[0] and not notes("trunc")


def softmax(row):
    total = math.fsum(math.exp(x - max(row)) for x in row)
    return [math.exp(x - max(row)) / total for x in row], total, max(row)


@pytest.mark.parametrize(("name", "finish"), [("softmax", float), ("log_soft_max", math.log10)])
def test_softmax_leaves_out_the_padding_of_each_row(name, finish):
    x = random(3, 16)
    x[:, 11:] = 99
    (dst, sums, tops), device = ran(name, [48, 24, 24], x, None, shape_info=adv.SoftMaxShapeInfo(3, 16, 3, 11))
    for at, row in enumerate(x[:, :11].tolist()):
        shares, total, top = softmax(row)
        close(dst[16 * at :][:11], list(map(finish, shares)))
        close([sums[8 * at :][:8], tops[8 * at :][:8]], [[total] * 8, [top] * 8])
    assert [each.tolist() for each in device.trace[0].sources(0, 18)] == [list(range(16, 27)), [18]]
    assert [each.tolist() for each in device.trace[0].sources(1, 8)] == [list(range(16, 27)), []]


def test_softmax_of_nz_and_from_a_tiling():
    x, tiling = random(16, 32), adv.SoftmaxTiling(src_m=16, src_k=32)
    stored = x.reshape(16, 2, 16).swapaxes(0, 1).copy()
    (dst, _sums, _tops), _device = ran("softmax", [512, 128, 128], stored, tiling, data_format_nz=True)
    close(dst.reshape(2, 16, 16).swapaxes(0, 1), [softmax(row)[0] for row in x.tolist()])


def test_two_flash_blocks_make_the_softmax_of_the_whole_row():
    x, tiling = random(2, 16), adv.SoftmaxTiling(src_m=2, src_k=8)

    def body(rig):
        first, second = (rig.local(half.copy()) for half in np.hsplit(x, 2))
        total, top, shrink, last = (rig.blank("float32", 16) for _each in range(4))
        adv.softmax_flash_v2(first, total, top, first, shrink, total, top, tiling)
        adv.softmax_flash_v2(second, total, top, second, shrink, total, top, tiling, is_update=True)
        adv.simple_softmax(last, total, top, rig.local(x[:, 8:].copy()), tiling)
        return values(first) * values(shrink) / values(total), values(second) / values(total), values(last)

    first, second, last = (each.reshape(2, 8) for each in on_core(body)[0])
    close(np.hstack([first, second]), [softmax(row)[0] for row in x.tolist()])
    close(last, second)


def test_the_first_flash_divides_at_once_and_a_masked_row_can_be_adjusted():
    x, tiling = random(2, 16), adv.SoftmaxTiling(src_m=2, src_k=8)
    x[1] = -2

    def body(rig):
        first, second = (rig.local(half.copy()) for half in np.hsplit(x, 2))
        total, top, share = (rig.blank("float32", 16) for _each in range(3))
        adv.softmax_flash(first, total, top, first, share, total, top, tiling)
        adv.softmax_flash(second, total, top, second, share, total, top, tiling, True)
        shape = adv.SoftMaxShapeInfo(2, 8, 2, 8)
        found = [adv.adjust_softmax_res(second, top, bits, 0, shape) for bits in (0x7F800000, 0xC0000000)]
        return values(first) * values(share), values(second), found

    first, second, found = on_core(body)[0]
    close([*first[:8], *second[:8]], softmax(x[0].tolist())[0])
    assert (found, second[8:].tolist()) == ([False, True], [0] * 8)


def test_the_gradient_of_softmax_is_that_of_its_jacobian():
    shares, grad, tiling = (
        floats(softmax(random(8).tolist())[0]),
        random(8, seed=1),
        adv.SoftmaxTiling(src_m=1, src_k=8),
    )
    close(result("softmax_grad", 8, grad, shares, tiling), (np.diag(shares) - np.outer(shares, shares)) @ grad)
    close(result("softmax_grad_front", 8, grad, shares, tiling), [grad @ shares] * 8)


def standardised(numbers, epsilon=0.01):
    return [(x - fmean(numbers)) / math.sqrt(pvariance(numbers) + epsilon) for x in numbers]


def test_the_norms_of_rows():
    x, gamma, beta, gx = random(2, 8), random(8, seed=1), random(8, seed=2), random(2, 8, seed=3)
    shape, rows = {"b_length": 1, "s_length": 2, "h_length": 8, "original_h_length": 6}, x[:, :6].tolist()
    expected = np.array(list(map(standardised, rows))) * gamma[:6] + beta[:6]

    def valid(flat):
        return flat.reshape(2, 8)[:, :6]

    (dst, *statistics), _device = ran("layer_norm", [16, 2, 2], x, gamma, beta, 0.01, adv.LayerNormTiling(**shape))
    close(valid(dst), expected)
    close(statistics, [list(map(fmean, rows)), list(map(pvariance, rows))])
    (dst, _mean, rstd), _device = ran(
        "layer_norm_with_rstd", [16, 2, 2], x, gamma, beta, 0.01, adv.LayerNormPara(2, 6, 8)
    )
    close(valid(dst), expected)
    close(rstd, [(pvariance(row) + 0.01) ** -0.5 for row in rows])
    dst = ran("deep_norm", [16, 2, 2], x, gx, beta, gamma, 3, 0.01, adv.DeepNormTiling(**shape))[0][0]
    close(valid(dst), np.array([standardised(row) for row in valid(3 * x + gx).tolist()]) * gamma[:6] + beta[:6], 1e-5)
    dst = result("rmsnorm", 16, x, gamma, 0.01, adv.RmsNormTiling(**shape))
    close(valid(dst), [gamma[:6] * row / math.sqrt(fmean(each**2 for each in row) + 0.01) for row in rows])


def test_the_norms_of_a_batch_and_of_groups():
    x, gamma, beta = random(4, 8), random(4, seed=1), random(4, seed=2)
    tiling = adv.BatchNormTiling(original_b_length=4, mean_var_size=8)
    (dst, mean, _variance), _device = ran("batch_norm", [32, 8, 8], x, gamma, beta, 0.01, tiling)
    close(dst.reshape(4, 8).T, np.array([standardised(column) for column in x.T.tolist()]) * gamma + beta)
    close(mean, list(map(fmean, x.T.tolist())))
    tiling = adv.GroupNormTiling(n=1, g=2, d=2, hw=8, hw_align_size=8)
    dst = ran("group_norm", [32, 2, 2], x, gamma, beta, 0.01, tiling)[0][0]
    plain = np.reshape([standardised(group) for group in x.reshape(2, 16).tolist()], (4, 8))
    close(dst, plain * gamma[:, None] + beta[:, None])


def padded(*rows):
    return np.array([[*row, *[99] * (8 - len(row))] for row in rows], "f4")


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("sum", [adv.SumParams(2, 8, 3)], [6, 15]),
        ("mean", [adv.MeanParams(2, 8, 3)], [2, 5]),
        ("reduce_sum", [(2, 3), 0], [5, 7, 9]),
        ("reduce_sum", [(2, 3), 1], [6, 15]),
        ("reduce_mean", [(2, 3), 0], [2.5, 3.5, 4.5]),
        ("reduce_prod", [(2, 3), 1], [6, 120]),
        ("reduce_max", [(2, 3), 1], [3, 6]),
        ("reduce_min", [(2, 3), 0], [1, 2, 3]),
    ],
)
def test_reductions_of_the_vendors_matrix(name, arguments, expected):
    assert result(name, len(expected), padded([1, 2, 3], [4, 5, 6]), *arguments).tolist() == expected


def test_truths_and_the_sum_of_exclusive_ors():
    truths = padded([1, 0], [1, 1], [0, 0])
    assert [result(name, 3, truths, (3, 2), 1).tolist() for name in ("reduce_any", "reduce_all")] == [
        [1, 1, 0],
        [0, 1, 0],
    ]
    assert result("reduce_xor_sum", 1, *BITS, 4, dtype="int16") == 6 - 2 + 3
    assert result("reduce_xor_sum", 1, np.full(4, 30000, "i2"), np.zeros(4, "i2"), 4, dtype="int16") == 32767


@pytest.mark.parametrize(
    ("is_last_axis", "expected"), [(True, [[0, 1, 3], [3, 7, 12]]), (False, [[0, 1, 2], [3, 5, 7]])]
)
def test_running_sums(is_last_axis, expected):
    config = adv.CumSumConfig(is_last_axis, False, True)
    (dst, last), _device = ran("cum_sum", [16, 8], padded([0, 1, 2], [3, 4, 5]), adv.CumSumInfo(2, 8), config=config)
    assert (dst.reshape(2, 8)[:, :3].tolist(), last[:3].tolist()) == (expected, expected[1])


@pytest.mark.parametrize(("is_largest", "found", "at"), [(True, [7, 7, 4], [1, 3, 2]), (False, [1, 4, 7], [0, 2, 1])])
def test_top_k_keeps_equal_elements_in_order(is_largest, found, at):
    operands = padded([1, 7, 4, 7]), None, None, 3, adv.TopKInfo(1, 8, 4), is_largest
    outputs, _device = ran("top_k", [3, 3], *operands, dtype=("float32", "int32"))
    assert [each.tolist() for each in outputs] == [found, at]


def test_quantisation_rounds_to_even_and_saturates():
    x = floats(0.25, 0.75, -100, 100)
    assert result("quant", 4, x, 2, 1, 4, dtype="int8").tolist() == [2, 2, -128, 127]
    assert result("quant", 4, x, floats(4, 8), floats(0, -1), 4, scale_count=2, dtype="int8").tolist() == [
        1,
        5,
        -128,
        127,
    ]


def test_dequantisation_pads_its_rows_and_folds_a_single_one():
    x = np.arange(16, dtype="i4")
    dst = result("dequant", 32, x, floats(1, 2, 3, 4), adv.DequantParams(2, 8, 4), dtype="bfloat16")
    assert dst.reshape(2, 16)[:, :4].tolist() == [[0, 2, 6, 12], [8, 18, 30, 44]]
    assert result("dequant", 16, x, np.full(8, 0.5, "f4"), adv.DequantParams(1, 16, 8)).tolist() == (x / 2).tolist()


@pytest.mark.parametrize("is_transposed", [False, True])
def test_anti_quantisation_shares_a_scale_within_a_group(is_transposed):
    x, scale = np.arange(-64, 64, dtype="i1").reshape(4, 32), np.arange(64, dtype="f2").reshape(2, 32) / 8
    expected = np.array([(x[row].astype(int) + 1) * scale[row // 2] for row in range(4)], "f2")
    x, scale, expected = (each.T.copy() if is_transposed else each for each in (x, scale, expected))
    dst = result("anti_quant", 128, x, scale, 4, 1, is_transposed=is_transposed, dtype="float16")
    assert dst.tolist() == expected.ravel().tolist()


def test_broadcast_pad_and_arange():
    assert result("broadcast", 6, floats(1, 2), (2, 3), (2, 1)).tolist() == [1, 1, 1, 2, 2, 2]
    assert result("broadcast", 16, np.arange(8, dtype="f4"), (2, 8), (1, 8)).tolist() == [*range(8)] * 2
    with pytest.raises(KernelFault, match="whole blocks"):
        result("broadcast", 6, floats(1, 2, 3), (2, 3), (1, 3))
    x, tiling = np.arange(10, dtype="f4"), adv.PadTiling(src_height=2, src_width=5, src_ori_width=5)
    dst = result("pad", 16, x, adv.PadParams(1, 2, -1), tiling)
    assert dst.tolist() == [-1, 0, 1, 2, 3, 4, -1, -1, -1, 5, 6, 7, 8, 9, -1, -1]
    tiling = adv.UnPadTiling(src_height=2, src_width=8)
    assert result("un_pad", 12, dst, adv.UnPadParams(0, 2), tiling).tolist() == [-1, 0, 1, 2, 3, 4, -1, 5, 6, 7, 8, 9]
    assert result("arange", 4, 5, -2, 4, dtype="int32").tolist() == [5, 3, 1, -1]


@pytest.mark.parametrize(("mask", "width"), [([169], 1), ([1, 0, 0, 1, 0, 1, 0, 1], 8)])
def test_drop_out_by_bits_and_by_bytes(mask, width):
    x, info = np.arange(1, 9, dtype="f4"), adv.DropOutShapeInfo(1, 8, width)
    assert result("drop_out", 8, x, np.array(mask, "u1"), 0.5, info).tolist() == [2, 0, 0, 8, 0, 12, 0, 16]


def test_what_a_mask_does_not_pick_need_not_be_written():
    def body(rig):
        src, dst = rig.local(floats(1, 2, 3, 4), spare=4), rig.blank("float32", 8)
        mask = rig.local(np.array([0, 1, 0, 0, 1, 1, 1, 0], "u1"))
        adv.select_with_bytes_mask(dst, src, -1, mask, adv.SelectWithBytesMaskShapeInfo(1, 8, 8))
        return values(dst, 7).tolist(), Access(dst, Span(8)).defined().tolist()

    assert on_core(body)[0] == ([1, -1, 3, 4, -1, -1, -1], [True] * 7 + [False])


def test_welford_in_rows_of_8_with_a_tail_gives_the_statistics_of_the_whole():
    x = random(21)

    def body(rig):
        mean, squares = rig.local(np.zeros(8, "f4")), rig.local(np.zeros(8, "f4"))
        for number, row in enumerate(np.split(x, [8, 16]), 1):
            old, (mean, squares) = (mean, squares), (rig.blank("float32", 8), rig.blank("float32", 8))
            adv.welford_update(mean, squares, *old, rig.local(row), adv.WelfordUpdateParam(1, 8, row.size, 1 / number))
        results = rig.blank("float32", 1), rig.blank("float32", 1)
        adv.welford_finalize(*results, mean, squares, adv.WelfordFinalizePara(3, 8, 3, 5, 2, 3, 1 / 8, 1 / 21))
        dst, rstd = rig.blank("float32", 21), rig.blank("float32", 1)
        scales = rig.local(np.full(21, 2, "f4")), rig.local(np.ones(21, "f4"))
        adv.normalize(dst, rstd, *results, rig.local(x), *scales, 0.01, adv.NormalizePara(1, 21, 24))
        return [values(each, 1) for each in results], values(dst, 21)

    statistics, dst = on_core(body)[0]
    close(statistics, [fmean(x.tolist()), pvariance(x.tolist())])
    close(dst, np.array(standardised(x.tolist())) * 2 + 1)


def test_the_gradients_of_layer_norm_are_its_slopes():
    x, grad, gamma = random(1, 8), random(1, 8, seed=1), random(8, seed=2)
    tiling = adv.LayerNormGradTiling(b_length=1, s_length=1, h_length=8, original_h_length=8)
    (dst, plain), _device = ran("layer_norm_grad", [8, 8], grad, x, x.var(1), x.mean(1), gamma, 0.01, tiling)

    def loss(row):
        return math.fsum(np.array(standardised(row.tolist())) * gamma * grad[0])

    close(dst, [(loss(x[0] + step) - loss(x[0] - step)) / 2e-5 for step in np.eye(8) * 1e-5], 1e-5)
    close(plain, standardised(x[0].tolist()))
    tiling = adv.LayerNormGradBetaTiling(b_length=2, s_length=1, h_length=8, original_h_length=8)
    outputs, _device = ran("layer_norm_grad_beta", [8, 8], np.tile(plain, 2), np.vstack([grad, 2 * grad]), tiling)
    close(outputs, [3 * grad[0] * plain, 3 * grad[0]])


def as_nz(matrices):
    return np.moveaxis(matrices.reshape(*matrices.shape[:-1], -1, 16), -2, -3).copy()


HEADS = np.arange(16 * 16 * 32, dtype="f4").reshape(1, 16, 16, 32)
MERGED = HEADS.swapaxes(1, 2).reshape(1, 16, 512)


@pytest.mark.parametrize(
    ("kind", "src", "expected"),
    [
        ("NZ2ND_0213", as_nz(HEADS), HEADS.swapaxes(1, 2)),
        ("NZ2NZ_0213", as_nz(HEADS), as_nz(HEADS.swapaxes(1, 2))),
        ("NZ2NZ_012_WITH_N", as_nz(MERGED), as_nz(HEADS)),
        ("NZ2ND_012_WITH_N", as_nz(MERGED), HEADS),
        ("NZ2ND_012_WITHOUT_N", as_nz(HEADS), MERGED),
        ("NZ2NZ_012_WITHOUT_N", as_nz(HEADS), as_nz(MERGED)),
        ("ND2ND_ONLY", HEADS[0, 0], HEADS[0, 0].T),
        ("ND2ND_210", HEADS[0], HEADS[0].T),
        ("ND2ND_102", HEADS[0], HEADS[0].swapaxes(0, 1)),
    ],
)
def test_transposes(kind, src, expected):
    shape = HEADS.shape if "NZ" in kind else src.shape
    tiling = adv.ConfusionTransposeTiling(**{f"param{axis}": size for axis, size in enumerate(shape)})
    dst = result("transpose", src.size, src, asc.TransposeType[f"TRANSPOSE_{kind}"], tiling)
    assert dst.tolist() == expected.ravel().tolist()


@pytest.mark.parametrize(("chip", "expected"), [("A2", 635.5), ("950", 635)])
def test_before_the_950_anti_quantisation_rounds_its_sum_to_half(chip, expected):
    x = np.full(32, 127, "i1")  # 127.04 becomes the half 127.0625; halves near 635 are 0.5 apart
    assert result("anti_quant", 32, x, 5, 1, 0.04, dtype="float16", chip=chip)[0] == expected
