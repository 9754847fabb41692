import numpy as np

fmap = (np.arange(256) + 1).astype(np.float16).reshape(16, 4, 4)
padded = np.pad(fmap, ((0, 0), (0, 1), (0, 1)))
matrix = np.array([padded[:, h : h + 2, w : w + 2].transpose(1, 2, 0) for h in range(4) for w in range(4)])
