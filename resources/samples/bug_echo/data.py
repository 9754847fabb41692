import numpy as np

x = np.random.default_rng(1).permutation(1024).astype(np.float32)
z = x + 1
