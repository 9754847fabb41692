import numpy as np

x = np.random.default_rng(2).integers(1, 500, 2048).astype(np.float16)
z = 3 * x
