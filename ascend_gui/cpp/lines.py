"""From an address in a program's code to the user's line, by the program's debugging information."""

import json
import os
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ascend_gui.cpp import cache
from ascend_gui.cpp.compile_errors import is_users_file
from ascend_gui.emulator.machine.notes import SourceLine

Row = tuple[int, str, int]  # an address, counted from the runtime's origin; its file, if it is the user's; its line


class LineTable:
    def __init__(self, program: Path) -> None:
        self.program = program

    def first_of_user(self, addresses: Iterable[int]) -> SourceLine | None:
        for address in addresses:
            index = bisect_right(self._rows, address, key=lambda row: row[0])
            if index and (row := self._rows[index - 1])[1]:
                return SourceLine(row[1], row[2])
        return None

    @cached_property
    def _rows(self) -> list[Row]:
        if not cache.is_cached(file := self.program.with_suffix(".lines")):
            with cache.making(file) as draft:
                draft.write_text(json.dumps(read_line_rows(self.program)))
        rows: list[Row] = json.loads(file.read_bytes())
        return rows


def read_line_rows(program: Path) -> list[Row]:
    """Empty for a program that is stripped or damaged, and on Windows and macOS, whose formats are not read."""
    with suppress(Exception):  # pyelftools has no one error for those
        return _rows_in(program)
    return []


def _rows_in(program: Path) -> list[Row]:
    from elftools.elf.elffile import ELFFile

    rows = []
    with program.open("rb") as stream:
        elf: Any = ELFFile(stream)
        origin = elf.get_section_by_name(".symtab").get_symbol_by_name("ascend_gui_origin")[0]["st_value"]
        dwarf = elf.get_dwarf_info(relocate_dwarf_sections=False)
        for unit in dwarf.iter_CUs():
            if not (lines := dwarf.line_program_for_CU(unit)) or not any(files := _users_files(lines)):
                continue
            for state in filter(None, (entry.state for entry in lines.get_entries())):
                file = "" if state.end_sequence or not state.line else files[state.file]
                rows.append((state.address - origin, file, state.line))
    return sorted(rows, key=lambda row: (row[0], bool(row[1])))


def _users_files(lines: Any) -> list[str]:
    """By their numbers, which start at 0 since DWARF 5, and at 1 before."""
    skipped = [b""] * (lines.header.version < 5)
    folders = [*skipped, *lines["include_directory"]]
    paths = (Path(os.fsdecode(folders[each.dir_index]), os.fsdecode(each.name)) for each in lines["file_entry"])
    return [*[""] * len(skipped), *(str(path) if is_users_file(path) else "" for path in paths)]
