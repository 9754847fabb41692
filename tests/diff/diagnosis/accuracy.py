"""The accuracy table of docs/diagnosis.md: python -m tests.diff.diagnosis.accuracy [CASES] [SEED]"""

import sys
import zlib

import numpy as np

from ascend_gui.diff.diagnosis import diagnose
from ascend_gui.diff.diagnosis.findings import Hints
from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.diff.verdict.scan import compare
from ascend_gui.jobs import run_job
from tests.diff.diagnosis.faults import FAULTS, Scene


def diagnosed(actual, golden, rule=None, hints=None):
    return run_job(diagnose(run_job(compare(actual, golden, rule or Rule())), hints or Hints()))


def cases(pattern, count, noisy, seed=0, scale=1):
    """Comparisons that fail, each with its hints. A fault that changes nothing is drawn again."""
    rng, faults = np.random.default_rng([seed, zlib.crc32(pattern.encode()), noisy]), FAULTS[pattern]
    while count:
        scene = Scene(rng, noisy, scale)
        with np.errstate(all="ignore"):
            faults[count % len(faults)](scene)
            actual, golden = scene.tensors()
        comparison = run_job(compare(actual, golden, Rule()))
        if comparison.mismatches:
            count -= 1
            yield comparison, scene.hints


def ranked(comparison, hints):
    return [cause.pattern for cause in run_job(diagnose(comparison, hints)).causes] or ["unstructured"]


def main(count=200, seed=0):
    print("| Pattern | First | First, with noise | Among the three | Another cause first |\n|---|---|---|---|---|")
    for pattern in FAULTS:
        clean, noisy = ([ranked(*case) for case in cases(pattern, count, noise, seed)] for noise in (False, True))
        shares = (
            [found[0] == pattern for found in clean],
            [found[0] == pattern for found in noisy],
            [pattern in found for found in clean + noisy],
            [found[0] not in (pattern, "unstructured") for found in clean + noisy],
        )
        print(f"| `{pattern}` | {' | '.join(f'{np.mean(share):.1%}' for share in shares)} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
