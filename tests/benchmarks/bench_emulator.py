"""`run` with its trace on, beside a NumPy script that reads, computes and writes the same files."""

import numpy as np

from ascend_gui import asc
from tests.benchmarks.timing import Timing, fastest, process_megabytes, process_seconds
from tests.configs import write_config

SIZE = 1 << 24
SCRIPT = """
import sys, numpy as np
globals().update({{name: np.fromfile(f"{{sys.argv[1]}}/{{name}}.bin", dtype) for name, dtype in {inputs}.items()}})
({expression}).tofile(sys.argv[1] + "/numpy.bin")
"""


def cases():
    """The operator, its inputs, its output's dtype and shape, its attrs, and the same in NumPy."""
    x, y = np.random.default_rng(0).random((2, SIZE), "f4") + 0.5
    h, i, like = x.astype("f2"), (x * 999).astype("i2"), ("float32", [SIZE])
    bits, offsets = np.packbits(x < y, bitorder="little"), (x * 999).astype("u4") * 4
    one = {"dtype": "float32", "shape": None, "data_value": 1}
    yield "Add", {"x": h, "y": y.astype("f2")}, ("float16", [SIZE]), {}, "x + y"
    for name, expression in {"Add": "x + y", "Mul": "x * y", "Div": "x / y", "Max": "np.maximum(x, y)"}.items():
        yield name, {"x": x, "y": y}, like, {}, expression
    yield "Axpy", {"x": x, "y": y}, like, {"scalar": 2}, "x * 2 + y"
    yield "LeakyRelu", {"x": x}, like, {"scalar": 2}, "np.where(x < 0, x * 2, x)"
    unary = {"Exp": "np.exp(x)", "Ln": "np.log(x)", "Rsqrt": "1 / np.sqrt(x)", "Reciprocal": "1 / x"}
    for name, expression in (unary | {"Relu": "np.maximum(x, 0)", "DataCopy": "x"}).items():
        yield name, {"x": x}, like, {}, expression
    yield "ShiftLeft", {"x": i}, ("int16", [SIZE]), {"scalar": 2}, "x << 2"
    yield "Cast", {"x": x}, ("float16", [SIZE]), {"roundMode": "CAST_ODD"}, "x.astype('f2')"
    yield "Cast", {"x": x}, ("int32", [SIZE]), {"roundMode": "CAST_ROUND"}, "np.floor(x + 0.5).astype('i4')"
    yield "Compare", {"x": x, "y": y}, ("uint8", [SIZE // 8]), {}, "np.packbits(x < y, bitorder='little')"
    yield "Select", {"m": bits, "x": x, "y": y}, like, {}, "np.where(np.unpackbits(m, bitorder='little'), x, y)"
    yield "Duplicate", {}, like, {}, f"np.full({SIZE}, 1, 'f4')"
    yield "CreateVecIndex", {}, ("int32", [SIZE]), {}, f"np.arange({SIZE}, dtype='i4')"
    yield "Brcb", {"x": x[: SIZE // 8]}, like, {}, "np.repeat(x, 8)"
    yield "Gather", {"x": x[:2048], "o": offsets}, like, {}, "x[o // 4]"
    squares = i.reshape(-1, 16, 16)
    yield "Transpose", {"x": squares}, ("int16", squares.shape), {}, "x.reshape(-1, 16, 16).swapaxes(1, 2).copy()"
    yield "PairReduceSum", {"x": x}, ("float32", [SIZE // 2]), {}, "x[::2] + x[1::2]"
    yield "BlockReduceSum", {"x": h}, ("float16", [SIZE // 16]), {}, "x.reshape(-1, 16).sum(1)"
    yield (
        "WholeReduceMax",
        {"x": x},
        ("float32", [SIZE // 32]),
        {},
        "np.c_[(r := x.reshape(-1, 64)).max(1), r.argmax(1)]",
    )
    yield "ReduceSum", {"x": x}, ("float32", [1]), {}, "x.sum(keepdims=True)"
    yield "ConvertToTensor", {"x": x}, ("int32", [SIZE]), {}, "x.astype('i4')"
    yield "Fill", {"x": one}, like, {"core_mask": 255}, f"np.full({SIZE}, 1, 'f4')"


def one_instruction(form, *extent):
    calls, seconds = 5000, []

    @asc.jit
    def kernel():
        x, y, z = (asc.LocalTensor(asc.float32, asc.TPosition.VECCALC, 512 * at, 128) for at in range(3))
        asc.duplicate(x, 1, 128)
        asc.duplicate(y, 2, 128)
        seconds.append(fastest(lambda: [asc.add(z, x, y, *extent) for _ in range(calls)]) / calls)

    kernel[1]()
    x, y = np.ones((2, 128), "f4")
    bare = fastest(lambda: [np.add(x, y) is x for _ in range(calls)]) / calls
    return Timing(f"asc.add of 128 float32, {form} form", seconds[0], "np.add", bare, at_most=40)


def small_tiles():
    """The usual kernel, with its three queues and all checks for hazards."""
    tiles, tile, vector = 5000, 128, asc.TPosition

    @asc.jit
    def kernel(*addresses):
        tensors, pipe = [asc.GlobalTensor() for _ in addresses], asc.TPipe()
        x_queue, y_queue, z_queue = queues = [
            asc.TQue(position, 2) for position in (vector.VECIN, vector.VECIN, vector.VECOUT)
        ]
        for tensor, address, queue in zip(tensors, addresses, queues, strict=True):
            tensor.set_global_buffer(address)
            pipe.init_buffer(queue, 2, 4 * tile)
        for start in range(0, tiles * tile, tile):
            x, y = x_queue.alloc_tensor(asc.float32), y_queue.alloc_tensor(asc.float32)
            asc.data_copy(x, tensors[0][start:], tile)
            asc.data_copy(y, tensors[1][start:], tile)
            x_queue.enque(x)
            y_queue.enque(y)
            x, y, z = x_queue.deque(asc.float32), y_queue.deque(asc.float32), z_queue.alloc_tensor(asc.float32)
            asc.add(z, x, y, tile)
            z_queue.enque(z)
            x_queue.free_tensor(x)
            y_queue.free_tensor(y)
            asc.data_copy(tensors[2][start:], z_queue.deque(asc.float32), tile)
            z_queue.free_tensor(z)

    x, y, z = np.ones((3, tiles, tile), "f4")
    bare = fastest(lambda: [np.add(x[at].copy(), y[at].copy(), out=z[at]) is z for at in range(tiles)]) / tiles
    ours = fastest(lambda: kernel[1](x, y, z), 3) / tiles
    return Timing("A kernel's tile of 128 float32: 3 copies, an add and 12 queue calls", ours, "NumPy", bare)


def measure(folder):
    yield one_instruction("count", 128)
    yield one_instruction("mask", 64, 2, asc.BinaryRepeatParams())
    yield small_tiles()
    for name, inputs, (dtype, shape), attrs, expression in cases():
        config = write_config(folder, name, inputs, {"z": {"dtype": dtype, "shape": shape}}, attrs)
        stored = {key: array.dtype.name for key, array in inputs.items() if isinstance(array, np.ndarray)}
        ours = "-m", "ascend_gui", "run", config
        script = "-c", SCRIPT.format(inputs=stored, expression=expression), folder
        yield Timing(
            f"run {name}, 16 million elements, to {dtype}",
            process_seconds(*ours, rounds=3),
            "NumPy script",
            process_seconds(*script, rounds=3),
            at_most=2 if name == "Add" else 3,
            megabytes=process_megabytes(*ours) if name == "Add" else None,
        )
