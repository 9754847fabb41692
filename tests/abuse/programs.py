"""Runs the real program in a process of its own, under the conditions that a test sets."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits, signals and devices")


def command(*arguments, before=""):
    """`before` is Python that runs first."""
    code = f"import os, resource, signal, sys\n{before}\nfrom ascend_gui.cli import main\nsys.exit(main())"
    return [sys.executable, "-c", code, *map(str, arguments)]


def capped(**limits):
    return "\n".join(f"resource.setrlimit(resource.RLIMIT_{name}, ({most}, {most}))" for name, most in limits.items())


def run(*arguments, before="", prefix=(), stdout=subprocess.PIPE, **variables):
    line, environment = [*prefix, *command(*arguments, before=before)], os.environ | variables
    ended = subprocess.run(line, env=environment, stdout=stdout, stderr=subprocess.PIPE, timeout=120)
    out, err = ((data or b"").decode(errors="replace") for data in (ended.stdout, ended.stderr))
    return SimpleNamespace(status=ended.returncode, out=out, err=err)


def assert_refused(ended, words):
    assert (ended.status, ended.err.count("\n")) == (2, 1), ended.err
    assert words in ended.err, ended.err


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
