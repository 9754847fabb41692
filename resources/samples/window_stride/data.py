import numpy as np

fmap = (np.arange(256) + 1).astype(np.float16).reshape(16, 4, 4)
matrix = np.array([fmap[:, h : h + 2, w : w + 2].transpose(1, 2, 0) for h in (0, 2) for w in (0, 2)])
