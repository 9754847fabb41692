"""Calls that run off the Ascend core: on the host, or on a DSP."""
