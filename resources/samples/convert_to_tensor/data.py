import numpy as np

value = np.array([300, 1, -1, 127, 128, 200, 256, -1000], np.int64)
out = value
