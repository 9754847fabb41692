import numpy as np

x = np.arange(1, 109, dtype=np.float16)
z = x
