"""The high-level calls of Ascend C, which pyasc has as `asc.adv`. Each is one step of the trace."""
