"""JSON as people write it, parsed into nodes that know their place in the text."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias

from ascend_gui.i18n import _

JsonPath: TypeAlias = tuple[str | int, ...]
MAX_DEPTH = 64

_TOKEN = re.compile(
    r"""[ \t\r\n]*(?:
        (?P<mark>[{}\[\],:])
      | (?P<string>"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*")
      | (?P<literal>-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null|NaN|-?Infinity)
      | (?P<comment>//[^\r\n]*|/\*(?s:.*?)\*/)
      | (?P<end>\Z)
      | (?P<other>[A-Za-z_]\w*|(?s:.))
    )""",
    re.VERBOSE,
)
_BLANKS = re.compile(r"[ \t\r\n]*")
_WIDE_QUOTES = "“”＂"
_WIDE_MARKS = dict(zip("，、：［］【】｛｝\u3000\xa0", ",,:[][]{}  ", strict=True))


class JsonFault(Exception):
    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset

    def __reduce__(self) -> tuple[type["JsonFault"], tuple[str, int]]:
        return JsonFault, (str(self), self.offset)


@dataclass
class Node:
    value: Any
    start: int
    end: int
    key: str | int = 0  # in its parent
    key_start: int = 0  # where the whole member begins
    comma: int | None = None  # where the one after this member stands
    children: list["Node"] = field(default_factory=list)

    def child(self, key: str | int) -> "Node | None":
        if isinstance(self.value, list):
            return self.children[key] if isinstance(key, int) and key < len(self.children) else None
        # The last of two equal keys counts, as in Python's json, which the vendor's tools use.
        return next((child for child in reversed(self.children) if child.key == key), None)

    def along(self, path: JsonPath) -> Iterator["Node"]:
        """This node, then those on `path` for as far as it exists."""
        yield self
        if path and (child := self.child(path[0])):
            yield from child.along(path[1:])

    def find(self, path: JsonPath) -> "Node | None":
        nodes = list(self.along(path))
        return nodes[-1] if len(nodes) > len(path) else None

    def path_at(self, offset: int) -> JsonPath:
        """The path of the deepest member that contains an offset."""
        child = next((child for child in self.children if child.key_start <= offset <= child.end), None)
        return (child.key, *child.path_at(offset)) if child else ()


@dataclass(frozen=True)
class Parsed:
    root: Node
    extras: list[tuple[int, int]]  # spans of comments and trailing commas, which strict JSON forbids
    repeats_keys: bool = False


def parse(text: str) -> Parsed:
    parser = _Parser(text)
    root = parser.value(depth=0)
    if parser.kind != "end":
        parser.fail(_("the end of the file"))
    return Parsed(root, sorted(parser.extras), parser.repeats_keys)


def after_blanks(text: str, offset: int) -> int:
    blanks = _BLANKS.match(text, offset)
    assert blanks
    return blanks.end()


def with_ascii_marks(text: str) -> str:
    """Replaces the punctuation of a Chinese keyboard, except within strings and comments."""

    def mended(match: re.Match[str]) -> str:
        return f'"{match["quoted"]}"' if match["quoted"] is not None else _WIDE_MARKS.get(match[0], match[0])

    sound = r'(?<!\\)"(?:[^"\\\r\n]|\\.)*"(?=\s*(?:[,:\]}/，、：］】｝]|\Z))|//.*|/\*(?s:.*?)(?:\*/|\Z)'
    quoted = rf'["{_WIDE_QUOTES}](?P<quoted>[^"{_WIDE_QUOTES}\r\n]*)["{_WIDE_QUOTES}]'
    return re.sub(rf"{sound}|{quoted}|[^\x00-\x7f]", mended, text)


class _Parser:
    """A JSON parser that allows comments and trailing commas, and explains syntax errors in a user's words."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.last_scalar = 0, 0
        self.tokens = _TOKEN.finditer(text)
        self.extras: list[tuple[int, int]] = []
        self.repeats_keys = False
        self.advance()

    def advance(self) -> None:
        for match in self.tokens:
            self.kind = match.lastgroup or "end"
            self.token: str = match[self.kind]
            self.start, self.end = match.span(self.kind)
            if self.kind != "comment":
                return
            self.extras.append((self.start, self.end))

    def value(self, depth: int) -> Node:
        if self.token in ("{", "["):
            return self.container(depth + 1)
        if self.kind not in ("string", "literal"):
            self.fail(_("a value"))
        node = Node(self.scalar(), self.start, self.end)
        self.advance()
        return node

    def scalar(self) -> Any:
        self.last_scalar = self.start, self.end
        if self.kind == "string" and "\\" not in self.token:
            return self.token[1:-1]
        try:
            return json.loads(self.token, strict=False)
        except json.JSONDecodeError as error:
            message = _("A backslash in a string must be doubled. In a path, / works too.")
            raise JsonFault(message, self.start + self.token.rindex("\\", 0, error.pos + 1)) from error
        except ValueError as error:
            raise JsonFault(_("This number has too many digits."), self.start) from error

    def container(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise JsonFault(_("Nesting is deeper than the limit of {limit}.").format(limit=MAX_DEPTH), self.start)
        start, is_object = self.start, self.token == "{"
        closer = "}" if is_object else "]"
        children: list[Node] = []
        self.advance()
        while self.token != closer:
            key_start = self.start
            key = self.key() if is_object else len(children)
            child = self.value(depth)
            child.key, child.key_start = key, key_start
            children.append(child)
            if self.token == ",":
                child.comma = self.start
                self.advance()
                if self.token == closer:
                    self.extras.append((child.comma, child.comma + 1))
            elif self.token != closer:
                self.fail(_("a comma or {bracket}").format(bracket=closer))
        value = {child.key: child.value for child in children} if is_object else [c.value for c in children]
        self.repeats_keys |= len(value) < len(children)
        node = Node(value, start, self.end, children=children)
        self.advance()
        return node

    def key(self) -> str:
        if self.kind != "string":
            self.fail(_("a key in double quotes"))
        key: str = self.scalar()
        self.advance()
        if self.token != ":":
            self.fail(_("a colon"))
        self.advance()
        return key

    def fail(self, expected: str) -> NoReturn:
        if (quote := self.stray_quote()) is not None:
            message = _('{mark} is a full-width quote. JSON needs the plain one, ".')
            raise JsonFault(message.format(mark=self.text[quote]), quote)
        if self.token == "，":
            found = _("a full-width comma (，)")
        elif self.token == "：":
            found = _("a full-width colon (：)")
        elif self.kind == "end":
            found = _("the end of the file")
        elif self.token == '"':
            found = _("a string that is never closed")
        elif len(self.token) == 1 and not " " < self.token <= "~":
            found = f"U+{ord(self.token):04X} {unicodedata.name(self.token, '').lower()}".strip()
        else:
            found = f"“{self.token[:30]}”"
        raise JsonFault(_("Expected {expected}, but found {found}.").format(expected=expected, found=found), self.start)

    def stray_quote(self) -> int | None:
        """The offset of a full-width quote that should have opened or closed a string, if there is one."""
        if self.token == '"':
            start, suspect = self.start, re.split(r"[\r\n]", self.text[self.start :], maxsplit=1)[0]
        elif self.last_scalar[1] == self.start and self.token not in (*_WIDE_QUOTES, *_WIDE_MARKS):
            start, suspect = self.last_scalar[0], self.text[slice(*self.last_scalar)]
        else:
            start, suspect = self.start, self.token[:1]
        quote = re.search(f"[{_WIDE_QUOTES}]", suspect)
        return start + quote.start() if quote else None
