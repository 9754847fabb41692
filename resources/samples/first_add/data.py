import numpy as np

x = np.tile(np.arange(3, 19, dtype=np.float16), 4)
y = (np.arange(64) * 3 % 5 + 2).astype(np.float16)
z = x + y
