import pytest

from tests.diff.diagnosis.accuracy import cases, ranked
from tests.diff.diagnosis.faults import FAULTS


@pytest.mark.parametrize("pattern", [pattern for pattern in FAULTS if pattern != "unstructured"])
def test_the_injected_fault_is_ranked_first(pattern):
    found = [ranked(*case)[0] for noisy in (False, True) for case in cases(pattern, 6, noisy)]
    assert found.count(pattern) >= 0.9 * len(found), found


def test_unstructured_errors_get_no_cause():
    found = [ranked(*case)[0] for noisy in (False, True) for case in cases("unstructured", 25, noisy)]
    assert found.count("unstructured") >= 0.98 * len(found), found
