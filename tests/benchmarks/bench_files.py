"""Needs torch and safetensors, which write the files and are the baseline: pip install '.[peers]'."""

from importlib.util import find_spec

from tests.benchmarks.timing import Timing, process_megabytes, process_seconds

TOLERANCES = "rtol=2e-3, atol=2e-3"
FOLDERS = f"""
import pathlib, sys, torch
for file in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    torch.testing.assert_close(torch.load(file), torch.load(pathlib.Path(sys.argv[2], file.name)), {TOLERANCES})
"""
SAFETENSORS = f"""
import sys, torch, safetensors.torch
torch.testing.assert_close(*map(safetensors.torch.load_file, sys.argv[1:]), {TOLERANCES})
"""


def healthy_pair(shape, dtype):
    """The actual differs from the golden by rounding noise."""
    import torch

    golden = torch.randn(shape)
    return (golden * (1 + torch.randn(shape) * torch.finfo(dtype).eps / 8)).to(dtype), golden.to(dtype)


def timing(work, sides, baseline, script, target):
    ours = "-m", "ascend_gui", "compare", *sides
    seconds, theirs = process_seconds(*ours, rounds=3), process_seconds("-c", script, *sides, rounds=2)
    return Timing(f"`compare`, {work}", seconds, baseline, theirs, target, process_megabytes(*ours))


def measure(folder):
    if not (find_spec("torch") and find_spec("safetensors")):
        return
    import safetensors.torch
    import torch

    torch.manual_seed(0)
    sides = folder / "actual", folder / "golden"
    for number in range(2000):
        for side, tensor in zip(sides, healthy_pair((16, 256), torch.float16), strict=True):
            side.mkdir(exist_ok=True)
            torch.save(tensor, side / f"layer{number}.pt")
    yield timing("2,000 .pt files of 4,096 float16", sides, "`torch.load` + `assert_close`", FOLDERS, 1 / 2)
    files = [side.with_suffix(".safetensors") for side in sides]
    for file, tensor in zip(files, healthy_pair((4096, 4096), torch.float16), strict=True):
        safetensors.torch.save_file({f"layer{number}": tensor.clone() for number in range(32)}, file)
    yield timing("1 GiB .safetensors of 32 float16", files, "`load_file` + `assert_close`", SAFETENSORS, 1 / 3)
