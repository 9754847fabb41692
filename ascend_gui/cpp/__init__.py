"""Runs a user's C++ kernel: builds it against our headers, and serves its calls with the emulator."""
