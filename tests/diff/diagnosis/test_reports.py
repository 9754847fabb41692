"""Imitations of public bug reports, whose patterns are model-labelled."""

import csv

import numpy as np

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.tensors.arrays import from_array
from tests.diff.diagnosis.accuracy import diagnosed


def first_cause(recipe):
    names = {"np": np, "r": np.random.default_rng(0)}
    with np.errstate(all="ignore"):
        exec(recipe, names)
    sides = from_array(names["a"]), from_array(names["g"])
    found = diagnosed(*sides)
    if not found.causes and not found.notes:  # the default rule passes it
        found = diagnosed(*sides, Rule("exact"))
    return found.causes[0].pattern if found.causes else "unstructured"


def test_the_published_score_holds(corpus):
    with (corpus / "mismatch-reports.tsv").open(encoding="utf-8") as stream:
        reports = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    found = [(first_cause(report["recipe"]), report["pattern"]) for report in reports]
    assert sum(ours == theirs for ours, theirs in found) >= 31
    assert sum(ours not in (theirs, "unstructured") for ours, theirs in found) <= 9
