import numpy as np

x = np.arange(-64, 64, dtype=np.float32) / 4
z = np.rint(x).astype(np.int32)
