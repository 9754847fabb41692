import os

import numpy as np

rows = range(int(os.environ["ROWS"]))
np.array([[2 * (3 + 16 * row + 2 * column) for row in rows] for column in range(8)], "f4").tofile("golden.bin")
print(2)
