"""Writes the files in this folder with the real libraries: `python write.py`, with torch and safetensors installed.

Most tensors derive from COUNTING, so that the tests can work out their values with NumPy.
"""

import argparse
import sys
import types
from collections import OrderedDict
from pathlib import Path

import safetensors.torch
import torch

HERE = Path(__file__).parent
COUNTING = torch.arange(24, dtype=torch.float32).reshape(2, 3, 4)
NAMES = "float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool complex64"
dtypes = {name: COUNTING.to(getattr(torch, name)) for name in [*NAMES.split(), "float8_e4m3fn", "float8_e5m2"]}
views = {
    "row": COUNTING[1],
    "transposed": COUNTING.permute(2, 0, 1),
    "stepped": COUNTING[:, 1:, ::2],
    "expanded": COUNTING[0, 1].expand(3, 4),
    "windows": COUNTING.flatten().unfold(0, 4, 3),
    "scalar": COUNTING[1, 2, 3],
    "empty": COUNTING[:, :0],
    "conjugate": (COUNTING * 1j).conj(),
    "nested": OrderedDict(
        step=7, version=torch.__version__, items=[torch.nn.Parameter(COUNTING), (None, "text", COUNTING + 1)]
    ),
    "top": COUNTING.max(2),
    "numpy": COUNTING.numpy().T,
}
torch.save(dtypes, HERE / "dtypes.pt")
safetensors.torch.save_file(dtypes, HERE / "dtypes.safetensors", {"format": "pt"})
torch.save(views, HERE / "views.pt")
torch.save(views, HERE / "views_old.pth", _use_new_zipfile_serialization=False)
torch.save({"x": COUNTING, "args": argparse.Namespace()}, HERE / "with_object.pt")


def _rebuild_npu_tensor():
    """Only its name is saved."""


class OnNpu:
    """It is pickled as torch_npu pickles a tensor in FRACTAL_NZ: in the usual order, with the format's code last."""

    def __reduce_ex__(self, protocol):
        return _rebuild_npu_tensor, (*COUNTING.half().__reduce_ex__(protocol)[1], 29)


_rebuild_npu_tensor.__module__ = "torch_npu.utils.storage"
for name in ("torch_npu", "torch_npu.utils", _rebuild_npu_tensor.__module__):
    sys.modules[name] = types.SimpleNamespace(_rebuild_npu_tensor=_rebuild_npu_tensor, __spec__=True)
torch.serialization.register_package(0, lambda storage: "npu:0", lambda storage, place: None)
torch.save(OnNpu(), HERE / "npu.pt")
