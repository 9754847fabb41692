"""Which outputs of a Load3D or Conv2D the padding reaches."""

import numpy as np

from ascend_gui.operators import conv2d, load3d
from ascend_gui.operators.cube_staging import layout_for
from ascend_gui.operators.declaration import Case, Operator
from ascend_gui.tensors.dtypes import Array
from ascend_gui.workflows.img2col.scene import OPERATORS, window_of


def padded_outputs(operator: Operator, case: Case) -> Array | None:
    """Which elements of a sound case's output have a window that touches padding, flat and in storage order.

    For Load3D those are the cells that hold the pad value. None for any other operator.
    """
    if operator.name not in OPERATORS:
        return None
    geometry, rows, columns = window_of(operator, case)
    if operator.name == "Conv2D":
        layout = layout_for(case.outputs[0], conv2d.logical_shape(case))
        ho, wo = np.ogrid[: geometry.down.stops, : geometry.across.stops]
        touched = geometry.down.touches_padding(ho) | geometry.across.touches_padding(wo)
        return layout.to_storage(np.broadcast_to(touched, layout.shape))
    layout = layout_for(case.outputs[0], load3d.logical_shape(case))
    touched = geometry.gather(np.zeros(geometry.channels * geometry.pixels, bool), rows, columns, True)
    touched = touched.T if load3d.is_transposed(case) else touched
    return layout.to_storage(np.pad(touched, ((0, 0), (0, layout.shape[1] - touched.shape[1]))))
