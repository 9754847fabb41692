import numpy as np
import pytest

from ascend_gui.errors import UserError
from ascend_gui.tensors.filetypes import open_file

TEXT = """opType=Add, DumpHead: AIV-0
DumpTensor: desc=7, addr=0x40, data_type=float16, position=UB, dump_size=4
shape is [3, 2], dumpSize is 4, data is not enough.
[[1.500000,-2.000000],
[nan,8.000000],
[-,-]]
进度 [50%]
DumpTensor: desc=9, addr=0, data_type=uint64, position=GM, dump_size=2
[18446744073709551615,
3]
DumpTensor: desc=9, addr=0, data_type=uint64, position=GM
[4, 5]
"""


def read_dumps(path):
    return {name: load(None, None) for name, load in open_file(path).items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_dumps_among_other_output(tmp_path, encoding, newline):
    (tmp_path / "run.log").write_text(TEXT, encoding, newline=newline)
    dumps = read_dumps(tmp_path / "run.log")
    shapes = {"0": (2, 2), "1": (2,), "2": (2,), "desc=7": (2, 2), "desc=9": (2, 2)}
    assert {key: dump.shape for key, dump in dumps.items()} == shapes
    np.testing.assert_array_equal(dumps["0"].values(), [1.5, -2, np.nan, 8])
    assert dumps["desc=9"].values().tolist() == [2**64 - 1, 3, 4, 5]


@pytest.mark.parametrize(("old", "new"), [("3]", "3"), ("[4, 5]", "[4, x]"), (",\n3]", "]"), ("[4, 5]", "[-4]")])
def test_a_damaged_dump_is_named_by_its_line(tmp_path, old, new):
    (tmp_path / "run.log").write_text(TEXT.replace(f"{old}\n", f"{new}\n"), "utf-8")
    with pytest.raises(UserError, match=r"run.log:(8|11): "):
        read_dumps(tmp_path / "run.log")


@pytest.mark.parametrize("values", ["[4, 5]", "[[4],\n[5]]"])
@pytest.mark.parametrize(("before", "after"), [("", "[INFO] done"), ("[core 0] begin", "[7] items"), ("[info]", "[]")])
def test_bracketed_lines_of_printf_are_not_values(tmp_path, before, values, after):
    header = "DumpTensor: desc=9, addr=0, data_type=int32, position=GM"
    (tmp_path / "run.log").write_text(f"{header}\n{before}\n{values}\n{after}\n")
    assert read_dumps(tmp_path / "run.log")["0"].values().tolist() == [4, 5]


def test_the_vendors_printed_dumps(corpus):
    shapes = {file.stem: read_dumps(file)["0"].shape for file in (corpus / "files" / "dump_text").iterdir()}
    assert [shapes[name] for name in sorted(shapes)] == [(15,), (32,), (8, 8), (7, 8), (8, 8)]
