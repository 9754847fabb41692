import numpy as np

x = np.arange(1, 33, dtype=np.int32)
y = 10 * x
z = x + y
