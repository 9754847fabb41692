"""The outputs of a small network's layers, as a dump of a model would hold them."""

from pathlib import Path

import numpy as np


def layers(dtype, broken=None):
    """The layer with the number `broken` loses its last columns."""
    random, outputs = np.random.default_rng(0), {}
    x = random.normal(size=(32, 64)).astype(dtype)
    for number in range(12):
        weights = (random.normal(size=(64, 64)) / 6).astype(dtype)
        x = np.tanh(x.astype("f4") @ weights.astype("f4")).astype(dtype)
        if number == broken:
            x[:, 48:] = 0
        outputs[f"layer{number}"] = x
    return outputs


def write_folder(folder, arrays):
    Path(folder).mkdir(parents=True)
    for name, array in arrays.items():
        np.save(Path(folder, f"{name}.npy"), array)
    return Path(folder)
