import sys

import numpy as np

sys.exit(not np.array_equal(np.fromfile(sys.argv[1], np.float16), np.fromfile(sys.argv[2], np.float16)))
