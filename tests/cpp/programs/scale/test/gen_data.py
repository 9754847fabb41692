import numpy as np

(np.arange(16, dtype=np.float32) * 2).tofile("golden.bin")
