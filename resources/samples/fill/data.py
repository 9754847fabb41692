import numpy as np

output = np.full(128, 1.5, np.float32)
