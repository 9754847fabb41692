import numpy as np

x = np.arange(256, dtype=np.float16).reshape(16, 16)
y = np.full((8, 16), 500, np.float16)
z = x[::2] + y
