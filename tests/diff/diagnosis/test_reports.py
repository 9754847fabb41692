"""Imitations of public bug reports, whose patterns are model-labelled."""

import csv

import numpy as np

from ascend_gui.diff.verdict.rules import Rule
from ascend_gui.tensors.arrays import from_array
from tests.diff.diagnosis.diagnosing import diagnosed

# Patterns that send the reader to one kind of place. Under another label, they would mislead.
SPECIFIC = {"core-slice", "stale-race", "seam", "padding-border", "tail-32B", "good-prefix", "accumulation"}


def diagnosis(recipe):
    names = {"np": np, "r": np.random.default_rng(0)}
    with np.errstate(all="ignore"):
        exec(recipe, names)
    sides = from_array(names["a"]), from_array(names["g"])
    found = diagnosed(*sides)
    return diagnosed(*sides, Rule("exact")) if found.passed else found


def test_each_report_is_described_and_gets_no_foreign_mechanism(corpus):
    with (corpus / "mismatch-reports.tsv").open(encoding="utf-8") as stream:
        for report in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE):
            found = diagnosis(report["recipe"])
            assert found.description
            assert {cause.pattern for cause in found.causes} & SPECIFIC <= {report["pattern"]}, report["id"]
