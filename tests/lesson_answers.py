"""Answers to the lessons, as changes to each one's solution. A wrong one comes with a piece of the reason given."""

COPY_IN, COPY_OUT = "DataCopy(local, xGm, total);", "DataCopy(yGm, local, total);"
SCALE = "Muls(zLocal, xLocal, 2.0f, total);"
TILE_OUT = "DataCopy(yGm[at], yLocal, TILE);"
TAIL_IN, TAIL_OUT = "DataCopyPad(xLocal, xGm[at], bytes, {false, 0, 0, 0});", "DataCopyPad(yGm[at], yLocal, bytes);"
SHARE = "uint32_t share = CeilDiv(CeilDiv(total, tile), cores) * tile;"
SUM = "ReduceSum(yLocal, xLocal, workBuf.Get<float>(), width);"
WITHOUT_QUEUE = {
    "TQue<TPosition::VECOUT, 1> outQueue;": "TBuf<TPosition::VECCALC> out;",
    "InitBuffer(outQueue, 1,": "InitBuffer(out,",
    "outQueue.AllocTensor": "out.Get",
    "yLocal = outQueue.DeQue<float>();": "",
}
SWEEP, HAZARD = "of the sweep", "hazard"

RIGHT = [
    ("ub_size", {"attrs/1/value": 49152}),
    ("fill", {"attrs/0/value": 0xF0}),
    ("convert_to_tensor", {"outputs/0/dtype": "float32"}),
    ("write_copy", {COPY_IN: "for (uint32_t i = 0; i < total; i += 8) DataCopy(local[i], xGm[i], 8);"}),
    ("write_compute", {SCALE: "Add(zLocal, xLocal, xLocal, total);"}),
    (
        "write_queues",
        WITHOUT_QUEUE
        | dict.fromkeys(["outQueue.EnQue(yLocal);", "outQueue.FreeTensor(yLocal);"], "PipeBarrier<PIPE_ALL>();"),
    ),
    ("write_double_buffer", {"Queue, 2,": "Queue, 3,", ", 1> ": ", 2> "}),
    ("write_cores", {"at = first; at < end; at += TILE": "at = GetBlockIdx() * TILE; at < total; at += 8 * TILE"}),
    ("write_tiling", {SHARE: "uint32_t share = CeilDiv(total, 64) * 8;", "tile = 256": "tile = 4096"}),
    ("write_tail", {TAIL_IN: "DataCopy(xLocal, xGm[at], (count + 7) / 8 * 8);"}),
    (
        "write_reduction",
        {
            SUM: "Duplicate(yLocal, 0.0f, 8); PipeBarrier<PIPE_ALL>(); float sum = 0; "
            "for (uint32_t i = 0; i < width; i++) sum += xLocal.GetValue(i); "
            "yLocal.SetValue(0, sum); PipeBarrier<PIPE_ALL>();"
        },
    ),
    (
        "write_sinh",
        {
            "Muls(xLocal, xLocal, T(-1), count);": "Duplicate(xLocal, T(1), count);",
            "Exp(xLocal, xLocal, count);": "Div(xLocal, xLocal, yLocal, count);",
        },
    ),
    ("bug_stripes", {"256 // x.dtype.sizeof()": "128"}),
]

WRONG = [
    ("first_add", {"op_type": "Max", "inputs/0/data_file": "z.bin"}, ""),
    ("ub_size", {"attrs/1/value": 49160}, "UB"),
    ("lost_tail", {"op_type": "DataCopy", "attrs/0/name": "calCount", "attrs/0/value": 112}, "Past the end"),
    ("fill", {"attrs/0/value": 0xFF}, "Cores at work: 8"),
    ("uneven_padding", {"attrs/2/value": [1, 0, 1, 0]}, ""),
    ("padding_register", {"attrs/5/value": False, "attrs/3/value": 0.0}, "setting"),
    ("write_copy", {COPY_IN: "DataCopy(local, xGm, 64);", COPY_OUT: "DataCopy(yGm, local, 64);"}, SWEEP),
    ("write_copy", {"PipeBarrier<PIPE_ALL>();": ""}, HAZARD),
    (
        "write_copy",
        {COPY_IN: "", COPY_OUT: "for (uint32_t i = 0; i < total; i++) yGm.SetValue(i, xGm.GetValue(i));"},
        "MTE2",
    ),
    ("write_compute", {SCALE: "Muls(zLocal, xLocal, 2.0f, 64);"}, SWEEP),
    ("write_compute", {"2.0f": "3.0f"}, ""),
    ("write_compute", {"2.0f": "3.0f", "reference": "3 * x + y"}, SWEEP),
    ("write_queues", {"outQueue.EnQue(yLocal);": "", "yLocal = outQueue.DeQue<float>();": ""}, HAZARD),
    (
        "write_queues",
        WITHOUT_QUEUE | {"outQueue.EnQue(yLocal);": "PipeBarrier<PIPE_ALL>();", "outQueue.FreeTensor(yLocal);": ""},
        HAZARD,
    ),
    ("write_double_buffer", {"outQueue, 2,": "outQueue, 1,"}, "beside"),
    ("write_double_buffer", {TILE_OUT: TILE_OUT + " PipeBarrier<PIPE_ALL>();"}, "beside"),
    ("write_cores", {"total / GetBlockNum()": "128"}, SWEEP),
    ("write_cores", {"first + share;": "total;"}, HAZARD),
    ("write_cores", {"total / GetBlockNum()": "GetBlockIdx() ? 0 : total"}, "Cores at work: 1"),
    ("write_tiling", {"set_total(total)": "set_total(4096)"}, SWEEP),
    ("write_tiling", {SHARE: "if (total != 4096) return ge::GRAPH_FAILED; " + SHARE}, SWEEP),
    ("write_tiling", {SHARE: "uint32_t share = total;"}, "Cores at work: 1"),
    ("write_tail", {TAIL_OUT: "DataCopy(yGm[at], yLocal, (count + 7) / 8 * 8);"}, HAZARD),
    ("write_tail", {"? total - at :": "? 11 :"}, SWEEP),
    ("write_reduction", {"(), width);": "(), 100);"}, SWEEP),
    ("write_reduction", {"DataCopyPad(yGm[row], yLocal, oneElement);": "DataCopy(yGm[row], yLocal, 8);"}, HAZARD),
    ("write_sinh", {"Sub(": "Add("}, ""),
    ("write_sinh", {"outQueue.EnQue(yLocal);": "", "yLocal = outQueue.DeQue<T>();": ""}, HAZARD),
    ("write_sinh", {"count * sizeof(T)": "count * 2"}, SWEEP),
    ("bug_stripes", {"256 // x.dtype.sizeof()": "256"}, "mask"),
    ("cpp_row_max", {"(Ops::Base::CeilDiv(tiling->rows, tiling->rowsPerCore))": "(8)"}, SWEEP),
]
