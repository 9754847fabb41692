"""The values of attrs and Scalars: their dtypes, what each takes, and how people type them."""

import json
import re
import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any

from ascend_gui.config.document import Document
from ascend_gui.config.syntax import Parsed
from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.tensors.dtypes import DType, find_dtype

ATTR_DTYPES = (
    *("int", "float", "bool", "string"),
    *("list_int", "list_float", "list_bool", "list_string", "list_list_int", "data_type"),
)
_ALIASES = {"str": "string", "type": "data_type", "datatype": "data_type"}
_TEXTS = ("string", "data_type")


def attr_dtype(spelling: str) -> str | None:
    """Our spelling of a vendor's attr dtype: `listInt` is `list_int`. Tensor dtypes are accepted too."""
    lists, item = re.findall(r"(?s)\A((?:list_?)*)(.*)", spelling.strip().lower())[0]
    item = _ALIASES.get(item, item)
    return "list_" * lists.count("list") + item if item in ATTR_DTYPES or find_dtype(item) else None


def fits(value: Any, dtype: str) -> bool:
    """Whether a value suits a dtype, which is spelt as `attr_dtype` gives it."""
    if dtype.startswith("list_"):
        return isinstance(value, list) and all(fits(item, dtype.removeprefix("list_")) for item in value)
    if dtype in _TEXTS:
        return isinstance(value, str) or (dtype == "data_type" and type(value) is int)
    if dtype == "bool":
        return isinstance(value, bool)
    if dtype == "int":  # a mask is two unsigned 64-bit words
        return type(value) is int and -(1 << 63) <= value < 1 << 64
    element = find_dtype(dtype)
    assert element
    return holds(element, value)


def holds(dtype: DType, value: Any) -> bool:
    if dtype.kind == "bool":
        return value in (0, 1)
    if dtype.is_integral:
        is_whole = type(value) is int or (type(value) is float and value.is_integer())
        return is_whole and (-dtype.largest - 1 if dtype.kind == "int" else 0) <= value <= dtype.largest
    if dtype.kind == "complex" and isinstance(value, list):
        return len(value) == 2 and all(map(_is_real, value))
    return _is_real(value)


def _is_real(value: Any) -> bool:
    """Whether a value is a real number. Strict JSON has no infinity or NaN, so those may be text."""
    if isinstance(value, str):
        return bool(re.fullmatch(r"(?i)[-+]?(inf|infinity|nan)", value))
    return type(value) is float or (type(value) is int and value.bit_length() < 1024)


def typed_value(text: str, dtype: str = "") -> Any:
    """Parse a value that a user typed. Integers stay exact and may be hexadecimal. A list needs no brackets."""
    if dtype in _TEXTS:
        return text
    plain = unicodedata.normalize("NFKC", text).strip().translate(str.maketrans("(){}【】、", "[][][],")).lower()
    if plain in ("", "none", "null"):
        return None
    if _is_real(plain):
        return plain
    if dtype.startswith("list_") and not plain.startswith("["):
        plain = f"[{plain}]"
    if dtype.endswith(_TEXTS):
        return _words(text)
    with suppress(ValueError):
        plain = re.sub(r"[-+]?[.\w]+(?:(?<=e)[-+][0-9]+)?", _as_json_number, plain)
        typed = Document(re.sub(r"(?<=[\w\]]) +(?=[-\w\[])", ",", plain), Path())
        if isinstance(typed.parsed, Parsed):
            value = typed.root.value
            return bool(value) if dtype == "bool" and value in (0, 1) else value
    raise UserError(_("“{text}” is not a number, a list, true or false.").format(text=text))


def typed_list(text: str) -> list[Any]:
    """Parse the values to try, such as `0.5, 2`, `[0], [0, 1]` or `sum, mean`."""
    try:
        values: list[Any] = typed_value(f"[{text}]")
    except UserError:
        return [word.strip(" \"'") for word in re.split("[,，]", text) if word.strip()]
    return values


def retyped(value: Any, dtype: str) -> Any:
    """The intended value of one that does not fit its dtype: 3 for "3" or 3.0, [3] for a list. None if unclear."""
    if type(value) is float and value.is_integer():
        value = int(value)
    with suppress(UserError):
        meant = typed_value(value if isinstance(value, str) else json.dumps(value), dtype)
        if fits(meant, dtype) and dtype not in _TEXTS:
            return meant
    return None


def _as_json_number(word: re.Match[str]) -> str:
    if word[0] in ("true", "false"):
        return word[0]
    with suppress(ValueError):
        return str(int(word[0], 16 if "x" in word[0] else 10))
    return json.dumps(float(word[0]), allow_nan=False)


def _words(text: str) -> Any:
    quoted = Document(text, Path()).root.value
    if isinstance(quoted, list):
        return quoted
    return [word.strip(" '\"") for word in re.split("[,，]", text.strip(" []{}")) if word.strip()]
