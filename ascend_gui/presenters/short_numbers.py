"""Numbers for places with little room."""

from collections.abc import Iterator
from functools import lru_cache

TOO_LONG = "…"
_SHORTER = {"e+0": "e", "e+": "e", "e-0": "e-", ".e": "e", "nan": "NaN", "inf": "Inf"}


def short_number(value: float, digits: int = 4) -> str:
    """For a sentence or a formula. Whole numbers come in full."""
    return _tidy(str(int(value)) if _is_whole(value) else f"{value:.{digits}g}").replace("-", "−")


@lru_cache(maxsize=4096)
def fitted(value: complex, room: float) -> str:
    """For a cell that is `room` digits wide: as many as fit, and never a number cut short."""
    return next((text for text in map(_tidy, _spellings(value)) if _width(text) <= room), TOO_LONG)


def _spellings(value: complex) -> Iterator[str]:
    """The most exact first."""
    if not isinstance(value, complex) and _is_whole(value):
        yield from (str(int(value)), f"{value:.1e}")
    else:
        if complex(exact := f"{value:.4g}") == value:
            yield exact
        point = "#" if abs(value) >= 1 else ""  # so that 255.6 becomes “256.” and does not pass for a whole number
        yield from (f"{value:{point}.{digits}g}" for digits in (4, 3, 2, 1))
    yield f"{value:.0e}"


def _is_whole(value: float) -> bool:
    return isinstance(value, int) or (abs(value) < 2**32 and value == int(value))


def _tidy(text: str) -> str:
    for long, short in _SHORTER.items():
        text = text.replace(long, short)
    return text


def _width(text: str) -> float:
    return len(text) - (text.count(".") + text.count("-")) / 2
