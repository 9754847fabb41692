#pragma once

#include <cstdint>

struct RowMaxTilingData {
    uint32_t rows;
    uint32_t columns;
    uint32_t paddedColumns;  // whole blocks of 32 bytes
    uint32_t rowsPerCore;    // the last core may have fewer
};
