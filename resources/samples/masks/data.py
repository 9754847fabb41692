import numpy as np

x = np.arange(64, dtype=np.float32)
y = np.full(64, 100, np.float32)
golden = x.copy()
golden[[0, 1, 2, 3, 8, 9, 10, 11]] += 100
