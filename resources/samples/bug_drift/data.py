import numpy as np

x = np.arange(1, 641, dtype=np.float32)
z = x
