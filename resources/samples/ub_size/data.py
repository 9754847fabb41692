import numpy as np

x = np.add.outer(np.arange(256), np.arange(1, 257)).astype(np.float32)
z = -x
