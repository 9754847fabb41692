import numpy as np

np.array([[2 * (3 + 16 * row + 2 * column) for row in range(2)] for column in range(8)], "f4").tofile("golden.bin")
print(2)
