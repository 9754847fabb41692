"""Writes configs and their data files for tests and benchmarks."""

import json

_ATTR_DTYPES = {bool: "bool", int: "int", float: "float", str: "string", list: "list_int"}


def add_custom_attrs():
    operands = ("dst", "src0", "src1")
    strides = {f"{name}{kind}Stride": value for kind, value in (("Blk", 1), ("Rep", 8)) for name in operands}
    return {"mask": [0, 0], "repeatTimes": 1, **strides, "calCount": 3, "memory": 0}


def write_config(folder, op_type, inputs, outputs, attrs=None):
    """Tensors are given by name: an array, whose file is written too, or the entry's own keys."""

    def entry(name, tensor):
        if not isinstance(tensor, dict):
            tensor.tofile(folder / f"{name}.bin")
            tensor = {"dtype": tensor.dtype.name, "shape": list(tensor.shape), "data_file": f"{name}.bin"}
        return {"name": name, "format": "ND", "ignore": False, "param_type": "required", **tensor}

    config = {
        "op_type": op_type,
        "data_script": "",
        "gen_data": False,
        "inputs": [entry(*item) for item in inputs.items()],
        "outputs": [entry(*item) for item in outputs.items()],
        "attrs": [
            {"name": name, "dtype": _ATTR_DTYPES[type(value)], "value": value} for name, value in (attrs or {}).items()
        ],
    }
    path = folder / "config.json"
    path.write_text(json.dumps(config, indent=4) + "\n", encoding="utf-8")
    return path


def rewrite(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def add_keys(config, **keys):
    config.write_text(json.dumps(json.loads(config.read_text()) | keys, indent=2))
    return config
