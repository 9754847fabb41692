import numpy as np

value = np.array([1, -1, 127, 128, 200, 256, 300, -1000], np.int64)
out = value
