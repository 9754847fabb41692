import os

import numpy as np

x = np.random.uniform(1, 9, (4, 64)).astype(np.float16) * ("zeros" not in os.environ.get("FAULT", ""))
x.tofile("input/x.bin")
if "no_golden" not in os.environ.get("FAULT", ""):
    (2 * x).tofile("output/golden.bin")
