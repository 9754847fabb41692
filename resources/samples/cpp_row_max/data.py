import numpy as np

x = np.random.default_rng(2).integers(-64, 64, (31, 45)).astype(np.float32) / 8
y = x - x.max(axis=1, keepdims=True)
