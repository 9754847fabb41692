import numpy as np

plain = np.arange(1024, dtype=np.float32).reshape(32, 32)
a = plain.reshape(2, 16, 2, 16).transpose(2, 0, 1, 3).astype(np.float16)  # in NZ order
b = 2 * np.eye(32, dtype=np.float16)
c = 2 * plain
