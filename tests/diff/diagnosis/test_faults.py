import numpy as np
import pytest

from tests.diff.diagnosis.diagnosing import diagnosed
from tests.diff.diagnosis.faults import FAULTS, Scene


@pytest.mark.parametrize("name", FAULTS)
def test_a_synthetic_fault_gets_a_true_cause_and_never_another(name):
    (spoil, patterns), found = FAULTS[name], []
    for seed in range(8):
        scene = Scene(np.random.default_rng(seed), noisy=seed % 2)
        with np.errstate(all="ignore"):
            spoil(scene)
            diagnosis = diagnosed(*scene.tensors(), hints=scene.hints)
        if diagnosis.mismatches:
            found.append(diagnosis.causes[0].pattern if diagnosis.causes else None)
    assert set(found) <= {*patterns, None}
    assert sum(pattern in patterns for pattern in found) >= 0.7 * len(found) > 0, found
