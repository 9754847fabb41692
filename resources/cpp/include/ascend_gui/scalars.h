// Constants, traits and scalar helpers. They run on the scalar unit and touch no tensor, so they are plain C++.
#pragma once

#include <limits>
#include <tuple>
#include <utility>

// The vendor's compiler has these as built-ins. As templates, they give way to the standard library's.
template <typename A, typename B>
constexpr auto min(A a, B b) -> std::common_type_t<A, B> { return b < a ? b : a; }
template <typename A, typename B>
constexpr auto max(A a, B b) -> std::common_type_t<A, B> { return a < b ? b : a; }
template <typename T, typename = std::enable_if_t<!std::is_class_v<T>>>
constexpr T abs(T x) { return x < 0 ? -x : x; }
template <typename T, typename = std::enable_if_t<!std::is_class_v<T>>>
auto sqrt(T x) { return std::conditional_t<std::is_same_v<T, double>, double, float>(__builtin_sqrt(double(x))); }

// A constant struct from its bytes, for tiling data that is known when the kernel is built.
template <typename T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
    struct { uint8_t at[sizeof(T)]; } copy{};
    for (size_t at = 0; at < sizeof(T); ++at) copy.at[at] = bytes[at];
    return __builtin_bit_cast(T, copy);
}

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

namespace AscendC {

constexpr int32_t ONE_BLK_SIZE = 32, DEFAULT_C0_SIZE = 32, ONE_REPEAT_BYTE_SIZE = 256, ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t DEFAULT_BLK_NUM = 8, DEFAULT_BLK_STRIDE = 1, DEFAULT_REPEAT_STRIDE = 8, MAX_REPEAT_TIMES = 255;
constexpr int32_t HALF_DEFAULT_REPEAT_STRIDE = 4, ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr int32_t BLOCK_CUBE = 16, CUBE_MAX_SIZE = 256, BYTE_PER_FRACTAL = 512, NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr int32_t ONE_REPEAT_FLOAT_SIZE = 64, ONE_REPEAT_HALF_SIZE = 128, ONE_BLK_FLOAT_NUM = 8, ONE_BLK_HALF_NUM = 16;
constexpr int32_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
constexpr int32_t B8_DATA_NUM_PER_BLOCK = 32, B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B64_DATA_NUM_PER_BLOCK = 4, B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
constexpr int32_t DEFAULT_DATA_COPY_NBURST = 1, DEFAULT_DATA_COPY_STRIDE = 0;
constexpr float FP32_MIN_V2 = -8.8, FP32_MAX_V2 = 8.8, DOUBLE_X = 2;  // of Tanh, for kernels that write it out
constexpr int32_t DEFAULT_BLOCK_SIZE = 256, BRCB_BROADCAST_NUMBER = 8;
constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10, TOTAL_L0B_SIZE = 64 << 10, TMP_UB_SIZE = 8 << 10;
#if __NPU_ARCH__ == 2201
constexpr uint32_t TOTAL_UB_SIZE = 192 << 10, TOTAL_VEC_LOCAL_SIZE = 184 << 10;
constexpr uint32_t TOTAL_L1_SIZE = (512 << 10) - 128, TOTAL_L0C_SIZE = 128 << 10;
#elif __NPU_ARCH__ == 3510
constexpr uint32_t TOTAL_UB_SIZE = 248 << 10, TOTAL_VEC_LOCAL_SIZE = 248 << 10;
constexpr uint32_t TOTAL_L1_SIZE = 512 << 10, TOTAL_L0C_SIZE = 256 << 10;
#elif __NPU_ARCH__ == 3002
constexpr uint32_t TOTAL_UB_SIZE = 248 << 10, TOTAL_VEC_LOCAL_SIZE = 184 << 10;
constexpr uint32_t TOTAL_L1_SIZE = 1024 << 10, TOTAL_L0C_SIZE = 128 << 10;
#elif __NPU_ARCH__ == 2002 || __NPU_ARCH__ == 1001
constexpr uint32_t TOTAL_UB_SIZE = 256 << 10, TOTAL_VEC_LOCAL_SIZE = 248 << 10;
constexpr uint32_t TOTAL_L1_SIZE = 1024 << 10, TOTAL_L0C_SIZE = 256 << 10;
#endif
constexpr uint64_t FULL_MASK = ~uint64_t(0), MASK_PLACEHOLDER = 0, MASK_PLACEHOLDER_LIST[2] = {0, 0};

template <typename T>
using PrimT = ascend_gui::Element<T>;
template <typename A, typename B>
using IsSameType = std::is_same<A, B>;
template <typename T, typename... Allowed>
constexpr bool SupportType() { return (std::is_same_v<T, Allowed> || ...); }
using TrueType = std::true_type;
using FalseType = std::false_type;
template <bool condition, typename A, typename B>
using Conditional = std::conditional<condition, A, B>;

namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::integral_constant;
using std::false_type, std::true_type, std::is_same, std::is_same_v, std::is_base_of, std::is_convertible;
using std::is_integral, std::is_integral_v, std::is_floating_point, std::is_floating_point_v;
using std::remove_const, std::remove_cv, std::remove_cv_t, std::remove_reference, std::remove_reference_t;
using std::index_sequence, std::make_index_sequence, std::forward, std::move;
using std::add_const, std::add_cv, std::add_pointer, std::add_volatile, std::remove_pointer, std::remove_volatile;
using std::add_lvalue_reference, std::add_rvalue_reference, std::integer_sequence, std::bool_constant;
using std::is_array, std::is_const, std::is_pointer, std::is_reference, std::is_void;
using std::get, std::make_tuple, std::tuple, std::tuple_element, std::tuple_size;
using std::is_base_of_v, std::is_convertible_v, std::is_array_v, std::is_const_v, std::is_pointer_v, std::is_void_v;
using std::is_reference_v, std::remove_const_t, std::remove_pointer_t, std::remove_volatile_t, std::add_const_t;
using std::add_cv_t, std::add_pointer_t, std::add_volatile_t, std::add_lvalue_reference_t, std::add_rvalue_reference_t;
using std::make_integer_sequence, std::tuple_size_v, std::tie, std::forward_as_tuple, std::declval;
template <size_t number>
using Int = std::integral_constant<size_t, number>;
template <typename T>
using remove_cvref_t = std::remove_cv_t<std::remove_reference_t<T>>;
template <typename T, typename... Others>
struct is_one_of : std::bool_constant<(std::is_same_v<T, Others> || ...)> {};
template <typename T, typename... Others>
constexpr bool is_one_of_v = is_one_of<T, Others...>::value;
template <typename>
struct is_tuple : std::false_type {};
template <typename... Parts>
struct is_tuple<std::tuple<Parts...>> : std::true_type {};
template <typename T>
constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;
using ::abs, ::max, ::min, ::sqrt;
}  // namespace Std

constexpr uint32_t DivCeil(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
constexpr uint32_t Ceil(uint32_t a, uint32_t b) { return DivCeil(a, b); }
constexpr uint32_t AlignUp(uint32_t a, uint32_t b) { return DivCeil(a, b) * b; }
constexpr int32_t CeilDivision(int32_t a, int32_t b) { return b ? (a + b - 1) / b : 0; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

inline float ToFloat(const bfloat16_t& value) { return value; }
inline bfloat16_t ToBfloat16(float value) { return value; }

inline int64_t ScalarCountLeadingZero(uint64_t bits) { return bits ? __builtin_clzll(bits) : 64; }
inline int64_t CountBitsCntSameAsSignBit(int64_t bits) { return bits == 0 || bits == -1 ? -1 : __builtin_clrsbll(bits); }
template <int bit>
int64_t ScalarGetCountOfValue(uint64_t bits) { return __builtin_popcountll(bit ? bits : ~bits); }
template <int bit>
int64_t ScalarGetSFFValue(uint64_t bits) { return __builtin_ffsll(bit ? bits : ~bits) - 1; }

// The newer names of the same.
inline int64_t CountLeadingZero(uint64_t bits) { return ScalarCountLeadingZero(bits); }
template <int bit>
int64_t GetBitCount(uint64_t bits) { return ScalarGetCountOfValue<bit>(bits); }
template <int bit>
int64_t GetSFFValue(uint64_t bits) { return ScalarGetSFFValue<bit>(bits); }

}  // namespace AscendC
