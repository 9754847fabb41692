"""The chip: memories, cores, the trace, and how an instruction is declared."""
