"""The tiling structs of the library. They start with CANN's fields; our calls need only those that give a shape."""

from typing import Any

from ascend_gui.emulator.kernel.structs import Field, Struct
from ascend_gui.emulator.machine.declaring import PUBLIC
from ascend_gui.emulator.machine.overloads import snake_case
from ascend_gui.tensors.dtypes import FLOAT32, INT32

_SOFTMAX = """srcM srcK srcSize outMaxM outMaxK outMaxSize splitM splitK splitSize reduceM reduceK reduceSize rangeM
tailM tailSplitSize tailReduceSize"""
BSH = "bLength sLength hLength originalHLength"
_MEAN = "meanTmpTensorPos meanTmpTensorSize"
_BUFFERS = "tmpBufSize oneTmpSize firstTmpStartPos secondTmpStartPos thirdTmpStartPos loopRound"
_ROUNDS = f"""varianceTmpTensorPos varianceTmpTensorSize {_BUFFERS} inputRoundSize inputTailSize inputTailPos
meanVarRoundSize meanVarTailSize meanVarTailPos"""
_SIZES = "inputXSize meanVarSize numberOfTmpBuf"
_LAYER_NORM = f"{BSH} {_SIZES} {_MEAN} {_ROUNDS} bshCurLength bsCurLength lastDimValueBack:float"
_WIDTHS = "tmpBuffer1BlockNum tmpBuffer1RowNum tmpBuffer2Offset widthTiling widthFractal widthFractalTail"
_FIELDS = {  # each is a uint32_t, unless it says otherwise
    "SoftMaxTiling": _SOFTMAX,
    "LogSoftMaxTiling": _SOFTMAX,
    "LayerNormTiling": _LAYER_NORM,
    "DeepNormTiling": _LAYER_NORM,
    "LayerNormSeparateTiling": f"""aLength rLength halfAddRepeatTimes rHeadLength k2Rec:float k2RRec:float {_SIZES}
        {_ROUNDS} arCurLength aCurLength rValueBack:float""",
    "RmsNormTiling": f"""{BSH} reciprocalOfHLength:float mainBshLength mainBsLength mainBsLengthAlign loopRound
        inputTailPos tailBshLength tailBsLength""",
    "GroupNormTiling": f"""n c hw g d hwAlignSize dhwAlignSize {_SIZES} {_MEAN} {_ROUNDS} bshCurLength bsCurLength
        factor:float smallShape:bool""",
    "BatchNormTiling": f"""originalBLength meanVarSize meanTmpTensorPos varianceTmpTensorPos {_BUFFERS} inputTailSize
        inputTailPos meanVarTailSize meanVarTailPos bshCurLength shCurLength firstDimValueBack:float castHalfRepStride
        shCurLengthBlockNum castHalfOutRepStride""",
    "PadTiling": f"""srcHeight srcWidth srcOriWidth widthWithoutLastBlock blocksPerRow heightTiling heightFractal
        heightFractalTail mainLoopOffset tailBlockOffset {_WIDTHS} widthFractalTailAlingned brcbTiling brcbFractal
        brcbFractalTail maxRepeatTimes brcbTilingRepeatTimes brcbTilingRepeatTimesTail brcbFractalTailRepeatTimes
        brcbFractalTailRepeatTimesTail reserved""",
    "UnPadTiling": f"srcHeight srcWidth {_WIDTHS}",
    "LayerNormGradTiling": f"stackBufferSize {BSH}",
    "LayerNormGradBetaTiling": f"stackBufferSize {BSH}",
    "ConfusionTransposeTiling": " ".join(f"param{number}" for number in range(18)),
    "TopkTiling": "tmpLocalSize allDataSize innerDataSize",
}
TILINGS = {
    name: {field: kind or "uint32_t" for field, _colon, kind in (each.partition(":") for each in fields.split())}
    for name, fields in _FIELDS.items()
}


def field_name(cpp_name: str) -> str:
    return snake_case(cpp_name.replace("HL", "H_l").replace("BL", "B_l"))


def sent(name: str, fields: str) -> str:
    """The parameters by which C++ hands over these fields of its `tiling`."""
    return f"tiling::{name} _tiling, " + ", ".join(
        f"uint32_t {field_name(each)} = @_tiling.{each}" for each in fields.split()
    )


def sizes(tiling: Any, given: dict[str, Any], fields: str) -> list[int]:
    """These fields of a Python kernel's tiling, or else as C++ has sent them."""
    return [int(given[key] if tiling is None else getattr(tiling, key)) for key in map(field_name, fields.split())]


for _name, _kinds in TILINGS.items():
    _members = {field_name(field): Field(FLOAT32 if kind == "float" else INT32) for field, kind in _kinds.items()}
    PUBLIC[_name] = type(_name, (Struct,), _members)
PUBLIC["SoftmaxTiling"] = PUBLIC["SoftMaxTiling"]  # as pyasc spells it
