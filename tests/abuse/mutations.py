"""Seeded damage to a sound input."""

import re

_NUMBERS = "0", "1", "-1", "2", "17", "256", "65536", "0.5", "1e999", "NaN", "9" * 19, "9" * 400, "9" * 5000
_JSON = [
    *("null", "true", "[]", "{}", "[0]", "[[]]", "[-1]", "[1, 0]", "[4294967296, 4294967296]", str([1] * 70)),
    *('""', '"nan"', '"../x"', '"\\u0000"', '"\\ud800"', '"{x}"', '"²"', f'"{"x" * 300}"', '"NZ"', '"NC1HWC0"'),
    *('"int4"', '"bool"', '"complex64"', '"bfloat16"', '"list_int"', '"float"', "[" * 70, "/*", "，", "“", "\r"),
]
_CODE = [*"\0\1\2\\'\"`$#(){}<>;,.*/\n²", "x" * 300, "(" * 300, "None", "...", "..", "${", "$(", "$<"]
_CODE += "<<<", ">>>", "\\x"
_AWKWARD = [*(text.encode() for text in (*_NUMBERS, *_JSON, *_CODE)), b"\xd6\xd0"]
_TOKEN = re.compile(rb'"[^"\n]*"(?!:)|\[[-\d, ]*\]|[-\w.]+|(?s:.)')
_VALUE = re.compile(rb'"[^"]*"|\[.*\]|-?\d|true|false|null')


def mutated(data, random):
    """A few tokens are replaced, dropped or repeated."""
    tokens = _TOKEN.findall(data) or [b""]
    wanted = _VALUE.match if random.random() < 0.6 else bytes.strip
    places = [place for place, token in enumerate(tokens) if wanted(token)] or [0]
    for place in random.choices(places, k=random.choice((1, 1, 2, 3))):
        others = [b"", tokens[place] * 2, tokens[random.choice(places)]]
        tokens[place] = random.choice(_AWKWARD if random.random() < 0.7 else others)
    return b"".join(tokens)


def overwritten(data, random):
    """A few bytes change, and all others keep their places."""
    damaged = bytearray(data)
    for place in random.choices(range(len(data)), k=random.choice((1, 1, 2, 4))):
        new = random.choice((random.randbytes(1), random.randbytes(1), b"\0", b"\xff", b"\xff\xff\xff\x7f"))
        damaged[place : place + len(new)] = new
    return bytes(damaged[: len(data)])


def cut(data, random):
    return data[: random.randrange(len(data))]


def stretched(data, random, size):
    """A few neighbouring tokens are repeated to fill `size` bytes, which shows a time that grows with the square."""
    tokens = re.findall(rb"\w+|(?s:.)", data)
    start = random.randrange(len(tokens))
    stop = start + random.choice((1, 1, 2, 3, 5, 8, 20, 60))
    unit, rest = b"".join(tokens[start:stop]), b"".join(tokens[stop:])
    return b"".join(tokens[:start]) + unit * (size // len(unit) + 1) + random.choice((rest, rest, b"", b"?"))


def damaged(data, random):
    return random.choice([*[mutated] * 7, overwritten, overwritten, cut])(data, random)
