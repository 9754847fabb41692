"""The figures that the vendor's pages print."""

import json

import numpy as np

from ascend_gui import asc
from ascend_gui.emulator.catalog import all_instructions
from ascend_gui.emulator.machine.core import KernelFault
from ascend_gui.tensors.dtypes import dtype_named
from tests.emulator.rig import far, on_core, values

ALIASES = {"hifloat8_t": "hifloat8", "fp8_e5m2": "float8_e5m2", "fp8_e4m3fn": "float8_e4m3fn", "int4b": "int4"}
ALIASES |= {"fp4x2_e2m1": "float4_e2m1", "fp4x2_e1m2": "float4_e1m2"}


def numbers(items, dtype):
    items = [0 if item is None else float(item) if isinstance(item, str) else item for item in items]
    return np.array(items, dtype.storage if dtype.is_integral and dtype.bits >= 8 else float)


def execute(record, rig):
    name, params, inputs = record["instruction"], record["params"], record["inputs"]
    source, target = (dtype_named(ALIASES.get(each, each)) for each in map(record["dtypes"].get, ("src", "dst")))
    special = {"srcOffset": asc.uint32, "selMask": asc.uint8}
    tensors = {
        key: rig.local(numbers(items, special.get(key, source)), special.get(key, source), spare=256)
        for key, items in inputs.items()
        if key != "scalar_per_element"
    }
    dst = tensors.pop("dst", None) or rig.blank(target, len(record["expected"]) + 256)
    if "saturate" in params:
        mode = "FLOAT" if not target.is_integral else "CAST" if name == "Cast" else "INT"
        asc.set_saturation_flag(asc.SaturationMode[mode], params["saturate"])
    sources, strides = list(tensors.values()), [value for key, value in params.items() if key.endswith("Stride")]
    records = {6: asc.BinaryRepeatParams, 4: asc.UnaryRepeatParams}
    tail = [records[len(strides)](*strides)] if len(strides) in records else strides
    extent = [params["mask"], params["repeatTimes"], *tail] if "mask" in params else [params.get("count", 64)]
    if name == "Cast" and "count" in params:
        extent[0] += extent[0] % 2  # int4 goes in pairs
    middle = [params[key] for key in ("scalar", "firstValue", "srcBaseAddr") if key in params]
    middle += [
        modes[params[key]] for key, modes in (("cmpMode", asc.CMPMODE), ("roundMode", asc.RoundMode)) if key in params
    ]
    declared = {each.name: each for each in all_instructions()}
    call = getattr(asc, declared[name.replace("Compares", "CompareScalar")].run.__name__)
    if "scalar_per_element" in inputs:
        results = []
        for at, scalar in enumerate(numbers(inputs["scalar_per_element"], source)):
            call(dst, *sources, scalar, *extent)
            results.append(values(dst)[at])
        return np.array(results), target
    if name == "DataCopyPad":
        copy, out = asc.DataCopyExtParams(1, params["blockLen"]), np.zeros(32, "f2")
        call(dst, far(sources[0].raw.copy()), copy, asc.DataCopyPadParams(True, 0, params["rightPadding"], 0))
        call(far(out), dst, copy)
        return out, target
    if name == "Select":
        call(dst, tensors.pop("selMask"), *tensors.values(), *middle, params["selMode"], *extent)
    elif name == "Brcb":
        call(dst, *sources, params["repeatTimes"], asc.BrcbRepeatParams(*strides))
    elif name == "Transpose":
        call(dst, *sources)
    elif "blockLen" in params:
        call(dst, *sources, asc.DataCopyParams(*params.values()))
    elif name.startswith(("Block", "Pair")):
        call(dst, *sources, extent[1], extent[0], *strides)
    elif name.startswith("Reduce"):
        call(dst, *sources, rig.blank(source, 256), *extent)
    else:
        call(dst, *sources, *middle, *extent, **({"round_en": True} if params.get("roundEn") else {}))
    return values(dst), target


def disagreements(record):
    ignores_mask = record["instruction"] == "Compare" and "mask" in record["params"]
    try:
        (actual, dtype), _device = on_core(lambda rig: execute(record, rig), "950" if ignores_mask else "A2")
    except KernelFault:
        (actual, dtype), _device = on_core(lambda rig: execute(record, rig), "950")
    printed = numbers(record["expected"], dtype)
    skipped = record.get("disagreeing_indices", [])
    for at, expected in enumerate(dtype.decode(dtype.encode(printed))):
        same = actual[at] == expected and np.signbit(actual[at]) == np.signbit(expected)
        if digits := record.get("significant_digits"):
            same |= f"{actual[at]:.{digits}g}" == f"{printed[at]:.{digits}g}"
        if not (same or np.isnan([actual[at], expected]).all() or at in skipped):
            yield record["id"], at, actual[at].item(), expected.item()


def test_every_usable_example_holds(corpus):
    records = json.loads((corpus / "vector-examples.json").read_text(encoding="utf-8"))
    assert len(records) > 200
    assert [fault for record in records for fault in disagreements(record)] == []
