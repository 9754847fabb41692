// Namespace ge: statuses, dtypes and formats.
#pragma once

#include "ascend_gui/graph_names.h"
#include "ascend_gui/host/link.h"

namespace ascend_gui::host {
extern Place last_failure;  // where GRAPH_FAILED was last used
}

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0, SUCCESS = 0, FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

// GRAPH_FAILED is a call, so that a refusal can be told with its line.
constexpr graphStatus GraphFailed(ascend_gui::host::Place place = {})
{
    if (!__builtin_is_constant_evaluated()) ascend_gui::host::last_failure = place;
    return FAILED;
}
#define GRAPH_FAILED GraphFailed()

#define ASCEND_GUI_ENUMERATOR(name, number, ...) name = number,
enum DataType { ASCEND_GUI_DTYPES(ASCEND_GUI_ENUMERATOR) };
enum Format { ASCEND_GUI_FORMATS(ASCEND_GUI_ENUMERATOR) };

class AscendString {
public:
    AscendString(const char* text = "") : text_(text) {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

private:
    std::string text_;
};

// Bytes; or, for a dtype that is no whole number of them, kDataTypeSizeBitOffset plus its bits.
int GetSizeByDataType(DataType dtype);
int64_t GetSizeInBytes(int64_t count, DataType dtype);
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
const char* GetFormatName(Format format);

struct TypeUtils {
    static bool GetDataTypeLength(DataType dtype, uint32_t& length);
    static std::string DataTypeToSerialString(DataType dtype);
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static AscendString DataTypeToAscendString(DataType dtype) { return DataTypeToSerialString(dtype).c_str(); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
};

}  // namespace ge
