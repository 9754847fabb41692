"""Each `asc` call, with each argument and each field of a record spoilt in turn."""

import inspect
from dataclasses import fields, is_dataclass, replace
from types import SimpleNamespace

import numpy as np
import pytest

from ascend_gui import asc
from ascend_gui.emulator.machine.chips import DSPS
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.emulator.machine.memory import Memory
from ascend_gui.errors import UserError
from tests.emulator.rig import on_core

WRONG = (3, -1, 2.5, "text", None, [1.5], object(), np.ones(2), asc.float16, asc.BrcbRepeatParams())
AT = asc.TPosition
HALF = asc.float16


def things(rig):
    address = asc.GlobalAddress(Memory("gm", np.zeros(8192, "u1"), written=True, is_global=True), HALF, 4096)
    gm, pipe, queue, buffer = asc.GlobalTensor(), asc.TPipe(), asc.TQue(AT.VECIN, 2), asc.TBuf()
    gm.set_global_buffer(address)
    pipe.init_buffer(queue, 3, 512)
    pipe.init_buffer(buffer, 512)
    queue.enque(queue.alloc_tensor(HALF))
    held, rig.top = queue.alloc_tensor(HALF), 4096
    asc.set_flag(asc.HardEvent.V_S)
    return SimpleNamespace(
        **{name: rig.blank(HALF, 512) for name in "xyz"},
        **{name: asc.LocalTensor(HALF, AT[name.upper()], 0, 1024) for name in ("a1", "a2", "b2")},
        co1=asc.LocalTensor(asc.float32, AT.CO1, 0, 1024),
        **{name: rig.blank(name, 512) for name in ("uint8", "int16", "uint32", "float32")},
        address=address,
        gm=gm,
        pipe=pipe,
        queue=queue,
        buffer=buffer,
        held=held,
    )


def calls(t):
    binary, unary = (128, 1, asc.BinaryRepeatParams()), (128, 1, asc.UnaryRepeatParams())
    image, rounded = asc.LoadData3DParamsV2([1] * 4, 2, 2, 16, 16, 16), asc.QuantModes.F322F16
    permuting = asc.TransposeParamsExt(1, 2, 4, 4, asc.TransposeType.TRANSPOSE_NCHW2NHWC)
    filling = asc.FillParameter(elem_cnt_=4, type_size_=4)
    return [
        (asc.add, t.z, t.x, t.y, 128),
        (asc.add, t.z, t.x, t.y, *binary, True),
        (asc.adds, t.z, t.x, 1, *unary),
        (asc.shift_right, t.int16, t.int16, 1, 128),
        (asc.exp, t.z, t.x, [1, 1], *unary[1:]),
        (asc.cast, t.float32, t.x, asc.RoundMode.CAST_NONE, *unary),
        (asc.compare, t.uint8, t.x, t.y, asc.CMPMODE.LT, *binary),
        (asc.compare_scalar, t.uint8, t.x, 1, asc.CMPMODE.LT, 128),
        (asc.select, t.z, t.uint8, t.x, 1, asc.SelMode.VSEL_TENSOR_SCALAR_MODE, *binary),
        (asc.duplicate, t.z, 1, 128, 1, 1, 8),
        (asc.create_vec_index, t.z, 1, 128),
        (asc.brcb, t.z, t.x, 1, asc.BrcbRepeatParams()),
        (asc.gather, t.z, t.x, t.uint32, 0, 128, 1, 8),
        (asc.transpose, t.z, t.x, t.float32, permuting),
        (asc.block_reduce_sum, t.z, t.x, 1, 128, 1, 1, 8),
        (asc.whole_reduce_max, t.z, t.x, 128, 1, 1, 1, 8, asc.ReduceOrder.ORDER_ONLY_VALUE),
        (asc.reduce_sum, t.z, t.x, t.y, 128),
        (asc.reduce_max, t.z, t.x, t.y, 128, 1, 8, True),
        (asc.data_copy, t.x, t.gm, 128),
        (asc.data_copy, t.x, t.gm, asc.DataCopyParams(1, 1)),
        (asc.data_copy, t.a1, t.gm, asc.Nd2NzParams(1, 16, 16, 0, 16, 16, 1)),
        (asc.data_copy_pad, t.x, t.gm, asc.DataCopyExtParams(1, 6), asc.DataCopyPadExtParams(HALF, True, 1, 1, 1)),
        (asc.set_pad_value, 1),
        (asc.set_deq_scale, 1.0),
        (asc.set_saturation_flag, asc.SaturationMode.INT, True),
        (asc.set_vector_mask, 1, 1),
        (asc.load_data, t.a2, t.a1, asc.LoadData2DParams()),
        (asc.load_data, t.a2, t.a1, image, asc.IsResetLoad3dConfig()),
        (asc.set_fmatrix, 2, 2, [1] * 4, asc.FmatrixMode.FMATRIX_LEFT),
        (asc.set_load_data_padding_value, 1, HALF, asc.FmatrixMode.FMATRIX_LEFT),
        (asc.mmad, t.co1, t.a2, t.b2, asc.MmadParams(16, 16, 16)),
        (asc.mmad, t.co1, t.a2, t.b2, t.float32, asc.MmadParams(16, 16, 16, cmatrix_init_val=False)),
        (asc.fixpipe, t.gm, t.co1, asc.FixpipeParamsV220(16, 16, 16, 16, rounded), asc.CFG_ROW_MAJOR),
        (asc.LocalTensor, HALF, AT.VECIN, 0, 16),
        (t.x.reinterpret_cast, asc.uint8),
        (t.x.__getitem__, 16),
        (t.x.get_value, 1),
        (t.x.set_value, 1, 1),
        (t.x.set_size, 16),
        (t.x.get_phy_addr, 1),
        (t.gm.get_phy_addr, 1),
        (t.gm.set_global_buffer, t.address, 16),
        (t.address.__add__, 1),
        (t.address.__sub__, 1),
        (asc.TQue, AT.VECIN, 1),
        (asc.TQueBind, AT.VECIN, AT.VECOUT, 1),
        (asc.TBuf, AT.VECCALC),
        (t.pipe.init_buffer, asc.TQue(), 1, 32),
        (t.pipe.alloc_event_id, asc.HardEvent.V_S),
        (t.pipe.release_event_id, 0, asc.HardEvent.V_S),
        (t.buffer.get, HALF, 16),
        (t.buffer.get_with_offset, 16, 32, HALF),
        (t.queue.alloc_tensor, HALF),
        (t.queue.deque, HALF),
        (t.queue.enque, t.held),
        (t.queue.free_tensor, t.held),
        (asc.set_flag, asc.HardEvent.V_S, 0),
        (asc.wait_flag, asc.HardEvent.V_S, 0),
        (asc.pipe_barrier, asc.PipeID.PIPE_V),
        (asc.fp_fill_s, 1.0, np.zeros(4, "f4"), 3, filling),
        (asc.fp_fill_p, 1.0, np.zeros(4, "f4"), filling, DSPS[0]),
    ]


def spoilt(argument):
    yield from WRONG
    if is_dataclass(argument) and type(argument).__name__.count("Param"):
        yield from (replace(argument, **{field.name: wrong}) for field in fields(argument) for wrong in WRONG)


SOUND, _ = on_core(lambda rig: calls(things(rig)))


def attempt(number, changes):
    def body(rig):
        call, *arguments = calls(things(rig))[number]
        call(*(changes.get(at, argument) for at, argument in enumerate(arguments)))

    on_core(body)


@pytest.mark.parametrize("number", range(len(SOUND)), ids=[call.__name__ for call, *_ in SOUND])
def test_a_wrong_argument_is_a_fault_and_never_a_python_error(number):
    attempt(number, {})
    crashes = []
    for at, argument in enumerate(SOUND[number][1:]):
        if type(argument) is bool:
            continue
        refused = 0
        for wrong in spoilt(argument):
            try:
                attempt(number, {at: wrong})
            except KernelFault:
                refused += 1
            except Exception as error:
                crashes.append((at, wrong, error))
        assert refused or crashes, f"argument {at} takes anything"
    assert not crashes


def test_a_number_for_a_record_names_the_record():
    expected = (
        r"DataCopyPad on core 0 \(test_arguments.py:\d+\): data_copy_params must be of type DataCopyParams, not int"
    )
    with pytest.raises(KernelFault, match=expected):
        on_core(lambda rig: asc.data_copy_pad((t := things(rig)).x, t.gm, 64))


@pytest.mark.parametrize("call", [asc.adds, asc.duplicate])
@pytest.mark.parametrize(("surplus", "named"), [((1,) * 6, {}), ((), {"cuont": 1})])
def test_a_spare_argument_is_a_fault(call, surplus, named):
    with pytest.raises(KernelFault, match=r"it ends in count, or in mask"):
        on_core(lambda rig: call(*[rig.blank(HALF, 128)] * (1 + (call is asc.adds)), 1, 128, *surplus, **named))


def test_calls_outside_a_kernel_name_a_wrong_argument():
    with pytest.raises(UserError, match="“3” is not a dtype"):
        asc.DataType(3)
    with pytest.raises(UserError, match="“3” is not a known chip"):
        asc.set_platform(asc.Backend.Model, 3)
    with pytest.raises(TypeError, match="dtype must be of type DType, not str"):
        asc.Field("int32")


def test_queues_may_be_made_before_the_launch():
    queue = asc.TQue(AT.VECIN, 2)
    size, _device = on_core(lambda rig: asc.TPipe().init_buffer(queue, 2, 64) or queue.alloc_tensor(HALF).size)
    assert size == 32


def test_every_function_goes_by_its_public_name():
    """Python's own message for a missing argument uses it."""
    functions = {name: each for name in dir(asc) if inspect.isfunction(each := getattr(asc, name))}
    assert {"add", "mmad", "reduce_sum", "fp_fill_s"} < functions.keys()
    assert [name for name, function in functions.items() if function.__qualname__ != name] == []
