import itertools
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from ascend_gui.tensors.arrays import from_array
from ascend_gui.tensors.dtypes import DTYPES, FLOAT16, FLOAT32
from ascend_gui.tensors.filetypes import open_tensor
from ascend_gui.tensors.layouts import Layout
from ascend_gui.tensors.tensor import Tensor
from tests.diff.diagnosis.diagnosing import diagnosed


def normal(*shape, dtype=np.float16, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(dtype)


def diagnosis(actual, golden, rule=None, hints=None):
    return diagnosed(from_array(actual), from_array(golden), rule, hints)


def spoilt(golden, where, value=0):
    actual = golden.copy()
    actual[where] = value
    return actual


def as_nz(matrix):
    return matrix.reshape(len(matrix), -1, 16).transpose(1, 0, 2).reshape(matrix.shape)


def unexplained(theory):
    return run_job(compare(theory.actual, theory.golden, Rule())).mismatches


def test_a_lost_tail_is_told_in_the_users_numbers():
    golden = normal(12, 1000)
    cause = diagnosis(spoilt(golden, np.s_[:, -8:]), golden).causes[0]
    assert (cause.pattern, cause.explains) == ("tail-32B", 1)
    assert cause.summary == (
        "The last 8 elements of every row are lost. They are zero. "
        "1,000 elements are 2,000 bytes, which DataCopy rounds down to 1,984."
    )
    assert "DataCopyPad" in cause.fix
    assert cause.covers(np.array([0, 991, 992, 999, 1000, 11999])).tolist() == [False, False, True, True, False, True]


def test_the_row_length_is_found_in_flat_files():
    golden = normal(12, 1000)
    cause = diagnosis(spoilt(golden, np.s_[:, -8:]).ravel(), golden.ravel()).causes[0]
    assert "last 8 elements of every 1,000" in cause.summary


def test_a_zero_golden_does_not_hide_part_of_a_tail():
    golden = spoilt(normal(100, dtype=np.float32), 96)
    assert "last 4 elements" in diagnosis(spoilt(golden, np.s_[96:]), golden).causes[0].summary


MOVED = {
    "shift": lambda g: np.roll(g, 5),
    "shift in rows": lambda g: np.roll(g, -16, axis=1),
    "scale": lambda g: g * 3,
    "scale of negatives": lambda g: np.where(g < 0, g * 100, g),
    "bfloat16": lambda g: g.astype(ml_dtypes.bfloat16).view(np.float16),
    "repeat": lambda g: np.resize(g.ravel()[:128], g.shape),
    "NZ": as_nz,
    "transposition": lambda g: g.T.reshape(g.shape),
}


@pytest.mark.parametrize("shape", [(32, 80), (2560,)])
@pytest.mark.parametrize("fault", MOVED)
def test_the_mismatch_vanishes_under_the_theory(fault, shape):
    golden = normal(32, 80)
    theory = diagnosis(MOVED[fault](golden).reshape(shape), golden.reshape(shape)).causes[0].theory
    assert unexplained(theory) == 0


def test_under_another_pitch_only_the_gaps_fail():
    golden = normal(20, 100)
    actual = np.pad(golden, ((0, 0), (0, 12))).ravel()[:2000].reshape(20, 100)
    cause = diagnosis(actual, golden).causes[0]
    assert cause.summary == "Rows of 100 elements (200 bytes) were written 112 apart (224 bytes)."
    assert unexplained(cause.theory) == np.sum(actual == 0)


def test_plain_rows_in_a_tensor_that_is_declared_as_fractals():
    golden, layout = normal(32, 80), Layout.of("FRACTAL_NZ", (32, 80), 16)
    sides = (replace(from_array(side, shape=layout.storage), layout=layout) for side in (golden, as_nz(golden)))
    cause = diagnosed(*sides).causes[0]
    assert "the golden is stored as FRACTAL_NZ" in cause.summary
    assert unexplained(cause.theory) == 0


def test_filler_is_no_evidence():
    golden, layout = normal(5, 7), Layout.of("FRACTAL_NZ", (5, 7), 16)
    for actual, pattern in ((2 * golden, "scale"), (0 * golden, "nothing-written")):
        stored = (from_array(layout.to_storage(side), shape=layout.storage) for side in (actual, golden))
        assert diagnosed(*(replace(side, layout=layout) for side in stored)).causes[0].pattern == pattern


def test_every_tile_written_over_the_first():
    golden = normal(12, 128)
    cause = diagnosis(spoilt(0 * golden, 0, golden[-1]).ravel(), golden.ravel()).causes[0]
    assert cause.pattern == "good-prefix"
    assert "last tile" in cause.summary


def test_both_files_read_as_a_narrower_type():
    golden = normal(4000, dtype=np.float32)
    actual = golden * (1 + normal(4000, dtype=np.float32, seed=1) * np.float32(1e-5))
    assert diagnosis(actual.view(np.float16), golden.view(np.float16)).causes[0].theory.actual.dtype is FLOAT32


def test_copies_are_not_claimed_on_data_of_few_values():
    golden = (normal(64, 64) > 0).astype(np.int32)
    found = diagnosis(np.roll(golden, 3), golden)
    assert not found.causes
    assert "random inputs" in found.notes[-1]


def test_without_a_cause_the_place_and_the_next_experiment_are_given():
    golden = normal(64, 50)
    found = diagnosis(spoilt(golden, np.s_[[3, 4, 5, 41], ::3], 4 * normal(4, 17, seed=1) + 30), golden)
    assert not found.causes
    assert "On axis 0 (rows), of length 64, the failures lie only at 3-5, 41." in found.description[0]
    assert "only at positions 0 of every 3." in found.description[0]
    assert "DumpTensor" in found.notes[0]


def test_a_pass_by_the_allowed_share_is_diagnosed():
    golden = normal(10007)
    found = diagnosis(spoilt(golden, np.s_[-7:]), golden, Rule(allow=0.001))
    assert found.causes[0].pattern == "tail-32B"
    assert "passes only by the allowed share" in found.notes[0]


def test_a_fault_is_found_beneath_noise_that_fails_too():
    golden = normal(20, 200)
    actual = spoilt(np.where(normal(20, 200, seed=1) > 0, np.nextafter(golden, 9), golden), np.s_[:, -8:])
    found = diagnosis(actual, golden, Rule("exact"))
    assert found.causes[0].pattern == "tail-32B"
    assert found.causes[0].explains == pytest.approx(160 / np.sum(actual != golden))


def test_only_a_run_speaks_of_cores_and_tiles():
    golden = normal(16 * 256)
    actual = spoilt(golden, np.s_[256:])
    alone = diagnosis(actual, golden).causes[0]
    assert "core" not in alone.title + alone.summary and "tile" not in alone.title + alone.summary
    cores = np.where(np.arange(golden.size) < 256, 0, -1).take
    assert diagnosis(actual, golden, hints=Hints(core_of=cores, tile=128)).causes[0].pattern == "core-slice"
    assert diagnosis(actual, golden, hints=Hints(core_of=cores, tile=256)).causes[0].pattern == "good-prefix"
    garbled = spoilt(golden, np.s_[1024:2048], normal(1024, seed=1))
    assert not diagnosis(garbled, golden).causes
    cause = diagnosis(garbled, golden, hints=Hints(core_of=lambda at: at // 512)).causes[0]
    assert cause.summary == "What core 2-3 stored is wrong, and what core 0-1, 4-7 stored is right."


def test_a_lost_column_of_small_values_is_no_false_alarm():
    golden = normal(64, 50) * np.where(np.arange(50) == 7, 0.004, 1).astype(np.float16)
    found = diagnosis(spoilt(golden, np.s_[:, 7]), golden, Rule(atol=1e-5))
    assert "false-alarm" not in [cause.pattern for cause in found.causes]


def test_values_near_zero_are_not_taken_for_copies_of_each_other():
    golden = spoilt(normal(4096, dtype=np.float32), np.s_[90::90], 1e-9)
    found = diagnosis(spoilt(golden, np.s_[90::90], 3e-8), golden, Rule("exact"))
    assert "displaced" not in [cause.pattern for cause in found.causes]


def test_a_second_run_proves_a_race():
    golden = normal(5000)
    actual, rerun = (np.where(normal(5000, seed=seed) > 1, normal(5000, seed=9), golden) for seed in (1, 2))
    assert not diagnosis(actual, golden).causes
    assert diagnosis(actual, golden, hints=Hints(rerun=from_array(rerun))).causes[0].pattern == "stale-race"


def test_tied_indices_are_a_false_alarm():
    values = np.random.default_rng(0).integers(5, size=(40, 30))
    first, last = values.argmax(axis=1), 29 - values[:, ::-1].argmax(axis=1)
    assert diagnosis(last, first, hints=Hints((from_array(values),))).causes[0].pattern == "false-alarm"


@pytest.mark.parametrize(
    ("pattern", "words", "actual", "golden", "rule"),
    [
        ("false-alarm", "+0 against -0", np.float32([0, 1, 2]), np.float32([-0.0, 1, 2]), "exact"),
        ("false-alarm", "NaN", np.uint16([0x7FC0, 0x3F80, 0x4100]), np.uint16([0x7FFF, 0x3F80, 0x4100]), "exact"),
        ("special-values", "65504 stands for inf", np.float16([1, 65504, 2]), np.float16([1, np.inf, 2]), "default"),
        (
            "special-values",
            "wraps",
            np.arange(200).astype(np.int8),
            np.arange(200).clip(0, 127).astype(np.int8),
            "exact",
        ),
        ("rounding", "ties away", np.int32(np.arange(99) / 2 + 0.5), np.int32(np.rint(np.arange(99) / 2)), "exact"),
        ("accumulation", "stops at 2048", np.full(8, 2048, np.float16), np.float16(np.arange(8) * 9 + 3000), "default"),
        ("dtype-bits", "byte order", normal(99).byteswap(), normal(99), "default"),
    ],
)
def test_rarer_forms(pattern, words, actual, golden, rule):
    cause = diagnosis(actual, golden, Rule(rule)).causes[0]
    assert cause.pattern == pattern
    assert words in cause.summary


def test_weak_evidence(tmp_path):
    assert "all zeros" in diagnosis(np.zeros(9), np.zeros(9)).notes[0]
    assert "one value" in diagnosis(np.ones(300_000), np.ones(300_000)).notes[0]
    late = spoilt(np.ones(300_000), -1, 2)
    assert not diagnosis(late.copy(), late).notes
    normal(9).tofile(tmp_path / "z.bin")
    sides = (open_tensor(path, FLOAT16) for path in (tmp_path / "z.bin", tmp_path / ".." / tmp_path.name / "z.bin"))
    assert "golden's own" in diagnosed(*sides).notes[0]


@pytest.mark.parametrize("dtype", DTYPES.values(), ids=str)
def test_any_bits_of_any_dtype_and_shape_get_an_answer(dtype):
    rng = np.random.default_rng(0)
    for shape, lost in itertools.product([(), (2,), (3, 1, 5), (2, 3, 8, 40)], (False, True)):
        size = int(np.prod(shape))
        actual, golden = (dtype.unpack(rng.integers(256, size=16 * size, dtype=np.uint8))[:size] for _ in range(2))
        actual = spoilt(golden, np.s_[size // 2 :]) if lost else actual
        comparison = run_job(compare(Tensor(dtype, shape, actual), Tensor(dtype, shape, golden), Rule("exact")))
        found = run_job(diagnose(comparison))
        assert found.causes or found.notes or not comparison.mismatches
        assert all(cause.covers(np.arange(size)).shape == (size,) for cause in found.causes)


def test_a_large_pair_is_only_sampled():
    golden, count = np.resize(normal(1_000_003), 1 << 26), 0
    actual = spoilt(golden, np.s_[5 << 23 : 6 << 23])

    @contextmanager
    def counting():
        def read(start, stop):
            nonlocal count
            count += stop - start
            return actual[start:stop]

        yield read

    comparison = run_job(compare(Tensor(FLOAT16, actual.shape, counting), from_array(golden), Rule()))
    count = 0
    assert (
        "8 equal parts of 8,388,608 elements, the failures are the whole of part 5."
        in run_job(diagnose(comparison)).causes[0].summary
    )
    assert count < golden.size / 8


@pytest.mark.parametrize(("factor", "unwanted"), [(1, "ascend_gui.diff.diagnosis.ranking"), (-3, "ml_dtypes")])
def test_slow_imports_wait_until_they_are_needed(factor, unwanted):
    program = f"""
import sys, numpy as np
from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from ascend_gui.tensors.arrays import from_array
golden = np.arange(99, dtype=np.float16)
run_job(diagnose(run_job(compare(from_array(golden * {factor}), from_array(golden), Rule()))))
assert "{unwanted}" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_wide_pitch_in_a_small_matrix_is_not_called_a_layout():
    golden = np.random.default_rng(0).normal(size=(8, 8)).astype("f4")
    actual = np.pad(golden[:4], ((0, 0), (0, 8))).reshape(8, 8)
    assert "layout" not in [cause.pattern for cause in diagnosis(actual, golden).causes]


def test_a_few_wrong_rows_do_not_prove_a_core_for_each_row():
    golden, other = np.random.default_rng(0).normal(size=(2, 40, 64)).astype("f4")
    actual = golden.copy()
    actual[[8, 16, 17]] = other[:3]
    assert "core-slice" not in [cause.pattern for cause in diagnosis(actual, golden).causes]


def test_rows_that_lose_their_tail_in_one_slice_only():
    golden = normal(2, 3, 64, 100)
    found = diagnosis(spoilt(golden, np.s_[1, 2, :, 96:]), golden)
    assert found.causes[0].pattern == "unwritten"
    assert [each["failing"] for each in found.axes] == [[[1, 1]], [[2, 2]], [[96, 99]]]
