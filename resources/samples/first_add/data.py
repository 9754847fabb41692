import numpy as np

x = np.arange(1, 65, dtype=np.float16)
y = np.full(64, 100, np.float16)
z = x + y
