"""The formulas of common operators, offered by an operator's name."""

import re
from collections.abc import Iterator

from ascend_gui.config.model import Config

# {0}, {1} and so on are the inputs. {a|b=1} is the attr a, or else b, or else the number 1.
_AXIS = "{axis|dim=-1}"
_EXP = f"np.exp({{0}} - {{0}}.max({_AXIS}, keepdims=True))"
_LOG_SUM = f"np.log({_EXP}.sum({_AXIS}, keepdims=True))"
_EPSILON = "{epsilon|eps=1e-5}"
_NUMPY_NAMES = {
    **{name: name for name in ("abs", "ceil", "cos", "cosh", "exp", "expm1", "floor", "log", "log10", "log1p", "log2")},
    **{name: name for name in ("reciprocal", "sign", "sin", "sinh", "sqrt", "square", "tan", "tanh", "trunc")},
    **{f"a{name}": f"arc{name}" for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh")},
    "round": "rint",
    "isnan": "isnan",
    "isinf": "isinf",
    "isfinite": "isfinite",
    "logicalnot": "logical_not",
}
_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div realdiv": "/", "pow power": "**", "matmul batchmatmul": "@"}
_SIGNS |= {"equal": "==", "notequal": "!=", "less": "<", "lessequal": "<=", "greater": ">", "greaterequal": ">="}
_FORMULAS = [
    *((name, f"np.{function}({{0}})") for name, function in _NUMPY_NAMES.items()),
    *((names, f"{{0}} {sign} {{1}}") for names, sign in _SIGNS.items()),
    ("adds", "{0} + {scalar|value}"),
    ("muls scale", "{0} * {scalar|value|alpha|scale}"),
    ("axpy", "{scalar|alpha} * {0} + {1}"),
    ("addcmul", "{0} + {1} * {2} * {3}"),
    ("addcmul", "{0} + {1} * {2} * {value=1}"),
    ("addcdiv", "{0} + {1} / {2} * {3}"),
    ("addcdiv", "{0} + {1} / {2} * {value=1}"),
    ("lerp", "{0} + {2} * ({1} - {0})"),
    ("max maximum", "np.maximum({0}, {1})"),
    ("min minimum", "np.minimum({0}, {1})"),
    ("clipbyvalue clamp clip", "np.minimum(np.maximum({0}, {1}), {2})"),
    ("where select", "np.where({0}, {1}, {2})"),
    ("isclose", "np.isclose({0}, {1}, {rtol=1e-5}, {atol=1e-8}, {equal_nan=False})"),
    ("neg", "-{0}"),
    ("ln", "np.log({0})"),
    ("rsqrt", "1 / np.sqrt({0})"),
    ("erf", "erf({0})"),
    ("xlogy", "np.where({0} == 0, 0, {0} * np.log({1}))"),
    ("heaviside", "np.heaviside({0}, {1})"),
    ("tril", "np.tril({0}, {diagonal=0})"),
    ("triu", "np.triu({0}, {diagonal=0})"),
    ("cast copy datacopy identity", "{0}"),
    ("relu", "np.maximum({0}, 0)"),
    ("relu6", "np.clip({0}, 0, 6)"),
    ("leakyrelu", "np.where({0} > 0, {0}, {0} * {negative_slope|negativeSlope|alpha|scalar=0.01})"),
    ("elu", "np.where({0} > 0, {0}, {alpha=1} * np.expm1({0}))"),
    ("sigmoid", "1 / (1 + np.exp(-{0}))"),
    ("silu swish", "{0} / (1 + np.exp(-{scale|beta=1} * {0}))"),
    ("gelu", "0.5 * {0} * (1 + erf({0} / math.sqrt(2)))"),
    ("fastgelu", "{0} / (1 + np.exp(-1.702 * {0}))"),
    ("softplus", "np.logaddexp(0, {0})"),
    ("mish", "{0} * np.tanh(np.logaddexp(0, {0}))"),
    ("hardsigmoid", "np.clip({0} / 6 + 0.5, 0, 1)"),
    ("hardswish", "{0} * np.clip({0} / 6 + 0.5, 0, 1)"),
    ("asinhgrad", "{1} / np.cosh({0})"),
    ("tanhgrad", "{1} * (1 - {0} ** 2)"),
    ("sigmoidgrad", "{1} * {0} * (1 - {0})"),
    ("softmax", f"{_EXP} / {_EXP}.sum({_AXIS}, keepdims=True)"),
    ("logsoftmax", f"{{0}} - {{0}}.max({_AXIS}, keepdims=True) - {_LOG_SUM}"),
    ("logsumexp", f"np.log(np.exp({{0}}).sum(tuple(np.ravel({_AXIS})) or None, keepdims={{keep_dim|keepdim=False}}))"),
    (
        "layernorm",
        f"({{0}} - {{0}}.mean(-1, keepdims=True)) / np.sqrt({{0}}.var(-1, keepdims=True) + {_EPSILON}) * {{1}} + {{2}}",
    ),
    ("rmsnorm", f"{{0}} / np.sqrt(({{0}} ** 2).mean(-1, keepdims=True) + {_EPSILON}) * {{1}}"),
    ("matmul", "{0} @ {1} + {2}"),
    ("globalavgpool", "{0}.mean(tuple(range(2, {0}.ndim)), keepdims=True)"),
    ("reducesum", "{0}.sum({axis|dim=None})"),
    ("reducemax", "{0}.max({axis|dim=None})"),
    ("reducemin", "{0}.min({axis|dim=None})"),
    ("reducemean", "{0}.mean({axis|dim=None})"),
    ("cumsum", f"np.cumsum({{0}}, {_AXIS})"),
    ("mseloss", "{'none': lambda d: d, 'sum': np.sum, 'mean': np.mean}[{reduction='mean'}](({0} - {1}) ** 2)"),
]
_FIELD = re.compile(r"{(?:(?P<input>\d)|(?P<attrs>[\w|]+)(?:=(?P<default>[^}]+))?)}")


def offered_formula(config: Config) -> str:
    """The formula of the operator of this name, in the config's own names. Empty if none fits."""
    name = re.sub(r"(custom)?(v\d+)?$", "", config.op_type.lower().replace("_", ""))
    has_one_output = sum(not spec.is_absent for spec in config.outputs) == 1
    fitting = (formula for names, formula in fitting_formulas(config) if name in names.split() and has_one_output)
    return next(fitting, "")


def fitting_formulas(config: Config) -> Iterator[tuple[str, str]]:
    """The rows that take as many inputs as the config has, and whose attrs it has or can do without."""
    inputs = [spec.name for spec in config.inputs if spec.is_stored]
    others = {spec.name for spec in config.inputs if spec.is_scalar} | {attr.name for attr in config.attrs}

    def filled(field: re.Match[str]) -> str:
        if field["input"]:
            return inputs[int(field["input"])]
        return next((name for name in field["attrs"].split("|") if name in others), field["default"] or "?")

    for names, formula in _FORMULAS:
        taken, text = {field["input"] for field in _FIELD.finditer(formula)} - {None}, "?"
        if len(taken) == len(inputs) and all(map(str.isidentifier, inputs)):
            text = _FIELD.sub(filled, formula)
        if "?" not in text:
            yield names, text
