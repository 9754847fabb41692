"""The dtypes under pyasc's names."""

from types import SimpleNamespace

from ascend_gui.emulator.machine.declaring import PUBLIC, public
from ascend_gui.tensors.dtypes import DTYPES, FLOAT16, FLOAT32, FLOAT64, INT32, DType, dtype_named


class _DataTypes(type):
    def __call__(cls, name: str) -> DType:
        return dtype_named(str(name))

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, DType)


@public
class DataType(metaclass=_DataTypes):
    """`DataType("int32")` is `asc.int32`."""


_KNOWN = {"bool_" if name == "bool" else name: dtype for name, dtype in DTYPES.items()}
_KNOWN |= {"half": FLOAT16, "float_": FLOAT32, "double": FLOAT64, "int_": INT32}
PUBLIC.update(_KNOWN, KnownTypes=SimpleNamespace(**_KNOWN))
