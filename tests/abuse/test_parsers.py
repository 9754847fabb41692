"""Seeded damage to sound inputs, and what fuzzing has found."""

from random import Random

import numpy as np
import pytest

from tests.abuse.parsers import PARSERS, attempt, mutated, sound_inputs
from tests.abuse.programs import assert_refused


@pytest.mark.filterwarnings("ignore:Reading `.npy`")  # NumPy's advice on a header that Python 2 might have written
@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_is_read_or_refused(tmp_path, name):
    random, inputs = Random(0), sound_inputs(name, tmp_path)
    for _ in range(300):
        attempt(name, mutated(random.choice(inputs), random), tmp_path)


@pytest.mark.parametrize(("old", "new"), [(b"'<f2'", b"',,2'"), (b"'shape'", b"{1:2,3}"), (b"'descr'", b"[ 1 ]  ")])
def test_an_npy_header_that_is_no_python(cli, tmp_path, old, new):
    np.save(file := tmp_path / "x.npy", np.ones(2, "f2"))
    file.write_bytes(file.read_bytes().replace(old, new))
    assert_refused(cli("compare", file, file), "damaged .npy")
