import numpy as np

fmap = (np.arange(256) + 1).astype(np.float16).reshape(16, 4, 4)
padded = np.pad(fmap, ((0, 0), (1, 1), (1, 1)))
# A row for each place of the window; in it, the 16 channels of each tap lie together.
matrix = np.array([padded[:, h : h + 3, w : w + 3].transpose(1, 2, 0) for h in range(4) for w in range(4)])
