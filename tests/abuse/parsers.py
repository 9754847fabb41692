"""Each of our parsers with what must hold for any bytes, and sound inputs to start from. A UserError is always fair."""

import io
import json
import math
import re
from contextlib import suppress
from functools import cache

import numpy as np

from ascend_gui.config.document import Document
from ascend_gui.config.edits import make_strict
from ascend_gui.config.entries import new_document
from ascend_gui.config.importers import read_templates
from ascend_gui.config.syntax import Parsed
from ascend_gui.config.values import ATTR_DTYPES, typed_value
from ascend_gui.errors import UserError
from ascend_gui.jobs import run_job
from ascend_gui.operators import all_operators
from ascend_gui.tensors.filetypes import open_file, open_tensor
from ascend_gui.tensors.generating import Recipe
from ascend_gui.tensors.shapes import format_shape, parse_shape
from ascend_gui.workflows.configs.check import check
from ascend_gui.workflows.configs.generate import generate_missing
from ascend_gui.workflows.configs.new import new_config
from ascend_gui.workflows.run.files import emulate, tensor_bytes
from tests.cli.test_convert import ACL, INI, MSOPGEN, MSOPST, MSPROF, OPS_INFO, PARAM, VALUED
from tests.tensors.test_dumps import TEXT as DUMP

AWKWARD = [
    *("0", "1", "-1", "2", "17", "256", "65536", "0.5", "1e999", "NaN", "9" * 19, "9" * 400, "9" * 5000),
    *("null", "true", "[]", "{}", "[0]", "[[]]", "[-1]", "[1, 0]", "[4294967296, 4294967296]", str([1] * 70)),
    *('""', '"nan"', '"../x"', '"\\u0000"', '"\\ud800"', '"{x}"', '"²"', f'"{"x" * 300}"', '"NZ"', '"NC1HWC0"'),
    *('"int4"', '"bool"', '"complex64"', '"bfloat16"', '"list_int"', '"float"', "[" * 70, "/*", "，", "“", "\r"),
]


def mutated(data, random):
    """A few tokens are replaced, dropped or repeated."""
    tokens = re.findall(rb'"[^"\n]*"(?!:)|\[[-\d, ]*\]|[-\w.]+|(?s:.)', data) or [b""]
    values = [place for place, token in enumerate(tokens) if re.match(rb'"[^"]*"|\[.*\]|-?\d|true|false|null', token)]
    for _ in range(random.choice((1, 1, 2, 3))):
        place = random.choice(values) if values and random.random() < 0.8 else random.randrange(len(tokens))
        others = [b"", tokens[place] * 2, random.choice(tokens)]
        tokens[place] = random.choice(AWKWARD).encode() if random.random() < 0.8 else random.choice(others)
    return b"".join(tokens)


def config(file):
    document = Document.load(file)
    checked = check(document)
    if isinstance(document.parsed, Parsed):
        strict = document.apply(make_strict(document)).text
        assert repr(json.loads(strict, strict=False)) == repr(document.root.value)
    for problem in checked.problems:
        assert problem.located(document)
        for fix in problem.fixes:
            if callable(fix.change):
                mended = document.apply(fix.change(document))
                assert isinstance(mended.parsed, Parsed) or not isinstance(document.parsed, Parsed)
    if checked.operator and 0 <= tensor_bytes(checked) < 1 << 16:
        written = run_job(generate_missing(checked, Recipe())).files
        try:
            run_job(emulate(check(document)))
        finally:
            for data in written:
                data.unlink()


def importer(file):
    for template in read_templates(Document.load(file))[:3]:
        assert template.summary is not None and template.unfilled is not None
        check(new_document(template.config, file))


def typed(file):
    text = file.read_text("utf-8", "replace")
    for dtype in ATTR_DTYPES:
        with suppress(UserError):
            typed_value(text, dtype)
    shape = parse_shape(text)
    assert parse_shape(format_shape(shape)) == shape


def dump(file):
    for tensor in (load(None, None) for load in open_file(file).values()):
        assert isinstance(tensor, UserError) or tensor.values().size == math.prod(tensor.shape)


def npy(file):
    tensor = open_tensor(file)
    assert tensor.values().size == math.prod(tensor.shape) and min(tensor.shape, default=0) >= 0


PARSERS = {parser.__name__: parser for parser in (config, importer, typed, dump, npy)}


def attempt(name, data, folder):
    (file := folder / "input.json").write_bytes(data)
    with suppress(UserError, OSError):
        PARSERS[name](file)


@cache
def sound_inputs(name, folder):
    if name == "npy":
        return [_saved(array) for array in (np.ones((2, 3), "f2"), np.ones((2, 3), ">i4").T, np.bool_(True))]
    if name == "config":
        texts = [new_config(operator, folder).text for operator in all_operators()]
    elif name == "importer":
        texts = [INI, *map(json.dumps, (ACL, MSOPGEN, MSOPST, MSPROF, OPS_INFO, PARAM, VALUED))]
    else:
        texts = [DUMP] if name == "dump" else ["8,2048", "torch.Size([2, 3])", "（4×5）", "0x10, -1e-3", "[[1], [2]]"]
    return [text.encode() for text in texts]


def _saved(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()
