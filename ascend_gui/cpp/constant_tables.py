"""A kernel's `const __gm__` arrays. A chip has them in GM, and here they lie in the executable."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ascend_gui.emulator.machine.memory import Memory


class ConstantTables:
    """Empty for the executables of Windows and macOS, whose formats are not read."""

    def __init__(self, program: Path) -> None:
        self.program = program

    def find(self, address: int) -> tuple[Memory, int] | None:
        """The table that holds an address, counted from the runtime's origin, and where in the table that is."""
        places = ((table, address - start) for start, table in self._tables.items())
        return next(((table, at) for table, at in places if 0 <= at < table.size), None)

    @cached_property
    def _tables(self) -> dict[int, Memory]:
        from elftools.common.exceptions import ELFError
        from elftools.elf.elffile import ELFFile

        with self.program.open("rb") as stream:
            try:
                elf: Any = ELFFile(stream)
            except ELFError:
                return {}
            symbols, section = elf.get_section_by_name(".symtab"), elf.get_section_by_name(".rodata")
            origin = symbols.get_symbol_by_name("ascend_gui_origin")[0]["st_value"]
            data, tables = np.frombuffer(section.data(), np.uint8), {}
            for symbol in symbols.iter_symbols():
                if 0 <= (start := symbol["st_value"] - section["sh_addr"]) < data.size and symbol["st_size"]:
                    content = data[start : start + symbol["st_size"]].copy()
                    tables[symbol["st_value"] - origin] = Memory("constants", content, written=True, is_global=True)
            return tables
