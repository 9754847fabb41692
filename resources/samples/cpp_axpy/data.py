import numpy as np

x, y = np.random.default_rng(1).integers(-64, 64, (2, 8, 1000)).astype(np.float16) / 8
z = 2 * x + y
