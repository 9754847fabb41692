import numpy as np

x = np.arange(1, 1025, dtype=np.float32)
z = 2 * x
