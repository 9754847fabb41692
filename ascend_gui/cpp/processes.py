"""Child processes that end, with all of their own children, when we are done with them."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ascend_gui.errors import UserError
from ascend_gui.i18n import _
from ascend_gui.termination import kill_group

MAX_PRINTED = 64 << 20  # bytes


@contextmanager
def started(command: Sequence[str | Path], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NO_WINDOW
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()
            kill_group(process.pid)


def limit_printed(size: int) -> None:
    if size > MAX_PRINTED:
        raise UserError(_("The program printed more than 64 MiB, the limit for one run."))


def limit_memory(process: "subprocess.Popen[bytes]") -> None:
    """Lets its own allocations fail at half of the machine's memory, before the machine stalls. Only Linux can."""
    if sys.platform == "linux":
        import resource

        half = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
        with suppress(OSError):  # it has ended, or has a lower limit already
            resource.prlimit(process.pid, resource.RLIMIT_DATA, (half, half))
