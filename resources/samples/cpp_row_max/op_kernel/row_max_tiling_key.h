#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

ASCENDC_TPL_ARGS_DECL(RowMax, ASCENDC_TPL_BOOL_DECL(IS_RAGGED, 0, 1));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(IS_RAGGED, 0, 1)));
