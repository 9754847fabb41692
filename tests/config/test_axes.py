import pytest

from ascend_gui.config import axes
from ascend_gui.config.document import Document
from ascend_gui.config.model import read_config
from tests.configs import write_config


def load(folder, inputs, output, attrs=None):
    tensors = {name: {"dtype": "float16", "shape": shape} for name, shape in (inputs | {"z": output}).items()}
    last = {"z": tensors.pop("z")}
    return Document.load(write_config(folder, "Mine", tensors, last, attrs))


def named(document):
    config = read_config(document)
    return [axes.axes_of(document, config).text(spec) for spec in config.tensors]


def sizes(document):
    config = read_config(document)
    return [*(list(spec.shape) for spec in config.tensors), *(attr.value for attr in config.attrs)]


@pytest.mark.parametrize(
    ("inputs", "output", "expected"),
    [
        ({"a": [32, 64], "b": [64, 16]}, [32, 16], ["[B, N]", "[N, M]", "[B, M]"]),
        ({"x": [8, 64], "s": [1]}, [8, 1], ["[B, N]", "[1]", "[B, 1]"]),
        ({"x": [1, 1, 64]}, [1, 1, 64], ["[B, M, N]"] * 2),
        ({"x": [8, 8]}, [8], ["[N, N]", "[N]"]),
    ],
)
def test_axes_of_equal_length_are_one(tmp_path, inputs, output, expected):
    assert named(load(tmp_path, inputs, output)) == expected


def test_all_that_shares_an_axis_follows_it(tmp_path):
    attrs = {"totalLength": 512, "rows": 8, "tileNum": 8, "axis": 8}
    document = load(tmp_path, {"x": [8, 64], "g": [64]}, [8, 64], attrs)
    document = document.apply(axes.resize(document, "B", 3))
    assert (sizes(document), "sweep" in document.root.value) == ([[3, 64], [64], [3, 64], 192, 3, 8, 8], False)


def test_axes_stay_apart_when_their_lengths_meet(tmp_path):
    document = load(tmp_path, {"x": [8, 64], "g": [64]}, [8], {"rows": 8})
    for axis, length in (("N", 8), ("N", 1), ("B", 1), ("B", 5), ("N", 7)):
        document = document.apply(axes.resize(document, axis, length))
    assert sizes(document) == [[5, 7], [7], [5], 5]


def test_an_axis_is_renamed_untied_and_tied(tmp_path):
    document = load(tmp_path, {"x": [8, 8]}, [8])
    document = document.apply(axes.name_axes(document, read_config(document).inputs[0], ("N", "K"), (8, 8)))
    document = document.apply(axes.rename(document, "N", "rows"))
    document = document.apply(axes.resize(document, "K", 3))
    assert (named(document), sizes(document)) == (["[rows, K]", "[rows]"], [[8, 3], [8]])
    assert sizes(document.apply(axes.rename(document, "rows", "K"))) == [[3, 3], [3]]
