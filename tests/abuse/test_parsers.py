"""Seeded damage to sound inputs, and what fuzzing has found."""

from random import Random

import numpy as np
import pytest

from tests.abuse.mutations import damaged, stretched
from tests.abuse.parsers import PARSERS, parse
from tests.abuse.programs import assert_refused, linux_only
from tests.abuse.sound_inputs import sound_inputs

pytestmark = linux_only


@pytest.mark.filterwarnings("ignore:Reading `.npy`")  # NumPy's advice on a header that Python 2 might have written
@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_is_read_or_refused(tmp_path, name):
    random, inputs = Random(0), sound_inputs(name, tmp_path)
    assert parse(name, inputs[0], tmp_path)
    for number in range(1, 151):
        sound = random.choice(inputs)
        parse(name, damaged(sound, random) if number % 50 else stretched(sound, random, 20_000), tmp_path)


@pytest.mark.parametrize(("old", "new"), [(b"'<f2'", b"',,2'"), (b"'shape'", b"{1:2,3}"), (b"'descr'", b"[ 1 ]  ")])
def test_an_npy_header_that_is_no_python(cli, tmp_path, old, new):
    np.save(file := tmp_path / "x.npy", np.ones(2, "f2"))
    file.write_bytes(file.read_bytes().replace(old, new))
    assert_refused(cli("compare", file, file), "damaged .npy")
