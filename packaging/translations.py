"""Bring each resources/locale/*.po up to date with the source, compile it, and list what is still to translate."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).resolve().parents[1]
LOCALE = ROOT / "resources" / "locale"


class UndatedCatalog(Catalog):
    """So that the files change only when a message does."""

    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        return [(name, value) for name, value in super().mime_headers if name in ("Language", "Plural-Forms")] + [
            ("Content-Type", "text/plain; charset=utf-8")
        ]


def source_messages() -> Iterator[tuple[str, str | None, str | tuple[str, ...]]]:
    """The file, context and English text of each."""
    for file, _line, message, _comments, context in extract_from_dir(ROOT / "ascend_gui"):
        yield file, context, message
    for chapter, lessons in json.loads((ROOT / "resources" / "lessons.json").read_bytes()).items():
        yield "lessons.json", None, chapter
        for each in lessons:
            for text in each["title"], each["summary"], *each["text"], each["task"], each["hint"], each["done"]:
                yield "lessons.json", None, text
    for term, meaning in json.loads((ROOT / "resources" / "glossary.json").read_bytes()).items():
        yield "glossary.json", "term", term
        yield "glossary.json", None, meaning


def merged(file: Path) -> Catalog:
    """Today's messages, with the translations that the file has for them."""
    with file.open("rb") as stream:
        old = read_po(stream, abort_invalid=True)
    catalog = UndatedCatalog(file.stem, header_comment="", fuzzy=False)
    for source, context, text in source_messages():
        known = old.get(text, context)
        translation = known.string if known and not known.fuzzy and forms(known.id) == forms(text) else None
        catalog.add(text, translation, [(source, None)], context=context)
    return catalog


def save(catalog: Catalog, file: Path) -> None:
    with file.open("wb") as stream:
        write_po(stream, catalog, width=0)
    with file.with_suffix(".mo").open("wb") as stream:
        write_mo(stream, catalog)


def main() -> int:
    missing = []
    for file in sorted(LOCALE.glob("*.po")):
        save(catalog := merged(file), file)
        missing += [f"{file.name}: {message.id}" for message in catalog if not all(forms(message.string))]
    print("\n".join(missing) or "Every message is translated.")
    return bool(missing)


def forms(text: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """The one text of a plain message, or the several of one with a plural."""
    return tuple(text) if isinstance(text, tuple | list) else (text or "",)


if __name__ == "__main__":
    sys.exit(main())
