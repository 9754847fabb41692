import os

import numpy as np

golden = np.arange(16, dtype=np.float32) * 2
(golden.view(np.complex64) if os.environ.get("FAULT") == "complex" else golden).tofile("golden.bin")
