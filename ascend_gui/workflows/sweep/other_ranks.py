"""The default cases that lie off the grid of axes: one more axis, and inputs that broadcast.

Only a project gets them, since its TilingFunc is given any shapes, and has to refuse those that it does not mean.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascend_gui.config.input_names import holds_indices
from ascend_gui.config.model import TensorSpec
from ascend_gui.config.reference import function_in
from ascend_gui.cpp.project.folder import Project
from ascend_gui.tensors.dtypes import DType
from ascend_gui.workflows.sweep.cases import Case, CaseMaker

_READS_A_LATER_SHAPE = re.compile(r"GetInputShape\((?!\s*0\s*\))|GetInputTensor\((?!\s*0\s*\))\w+\)\s*->\s*Get\w*Shape")
_ROWS = 3


def off_grid_cases(maker: CaseMaker, dtype: DType, attrs: Mapping[str, Any]) -> Iterator[Case]:
    first, project = maker.first, maker.checked.project
    if not (project and first.shape and first.format == "ND" and maker.first_axes and all(maker.first_axes)):
        return
    others = [spec for spec in maker.config.inputs if spec.is_stored and spec is not first]
    alike = [spec for spec in others if spec.shape == first.shape]
    row = maker.first_axes[-1:]
    if any(spec not in alike and spec.size > 1 and maker.axes.names.get(spec.path) != row for spec in others):
        return  # it works on neither elements nor rows
    if len(first.shape) < 3:
        yield replace(maker.at_shape((2, *first.shape), dtype, attrs), is_off_grid=True)
    if alike and _may_broadcast(maker, project, others):
        length = 4 * dtype.per_block
        for shape in ((1, length), (_ROWS, 1), (length,)):
            case = maker.at_shape((_ROWS, length), dtype, attrs)
            values = case.values | {(*alike[0].path, "shape"): list(shape), (*alike[0].path, "data_file"): ""}
            yield replace(case, values=values, is_off_grid=True, other_shapes={alike[0].name: list(shape)})


def _may_broadcast(maker: CaseMaker, project: Path, others: list[TensorSpec]) -> bool:
    """Whether the host looks at the shapes of later inputs. One that does not is plainly not meant to broadcast."""
    config = maker.config
    is_formula = config.reference and not function_in(config.reference, project) and "@" not in config.reference
    is_elementwise = all(spec.shape == maker.first.shape for spec in config.used_outputs)
    if not is_formula or not is_elementwise or any(holds_indices(spec.name, spec.dtype) for spec in others):
        return False
    return any(map(_READS_A_LATER_SHAPE.search, Project(project).host_code(maker.checked.chip).values()))
