// The number types of Ascend C.
#pragma once

#include <ascend_gui/runtime.h>

#include <type_traits>

using half = _Float16;
using float16_t = half;
using float32_t = float;

// The scalar unit can only convert it, so that is all that it does here.
struct bfloat16_t {
    uint16_t bits;
    bfloat16_t() = default;
    bfloat16_t(float value) {
        uint32_t wide;
        __builtin_memcpy(&wide, &value, 4);
        bits = value != value ? 0x7FC0 : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;  // to nearest, ties to even
    }
    operator float() const {
        uint32_t wide = uint32_t(bits) << 16;
        float value;
        __builtin_memcpy(&value, &wide, 4);
        return value;
    }
};

// Only instructions compute with these.
struct int4b_t { uint8_t bits; };
struct hifloat8_t { uint8_t bits; };
struct fp8_e4m3fn_t { uint8_t bits; };
struct fp8_e5m2_t { uint8_t bits; };
struct fp8_e8m0_t { uint8_t bits; };
struct fp4x2_e2m1_t { uint8_t bits; };
struct fp4x2_e1m2_t { uint8_t bits; };
struct complex64 { float real, imag; };

namespace AscendC {
using ::bfloat16_t;
using ::complex64;
using ::half;
using ::int4b_t;
using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::hifloat8_t;
using ascend_gui::Site;

// Some fields of parameter records are wider on the 950.
template <typename Wide, typename Usual>
using On950 = std::conditional_t<__NPU_ARCH__ == 3510, Wide, Usual>;

constexpr int64_t self() { return 0; }  // a function has no object; Object::self hides this
}  // namespace AscendC

namespace ascend_gui {

template <typename T>
struct ElementOf { using type = T; };  // layouts.h looks into a TensorTrait
// As a parameter's type, it converts the argument and takes no part in finding T.
template <typename T>
using Element = typename ElementOf<T>::type;

template <typename T>
inline constexpr int dtype_code = -1;

// `long long` and `char` are other types than int64_t and int8_t, so whole numbers go by their size.
template <typename T>
constexpr int find_code() {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        return __builtin_ctz(sizeof(T)) + (std::is_signed_v<T> ? 0 : 4);
    } else {
        return dtype_code<T>;
    }
}
template <typename T>
inline constexpr int code_of = find_code<Element<std::remove_cv_t<T>>>();

template <typename T>
inline constexpr bool has_4_bits = std::is_same_v<T, int4b_t> || std::is_same_v<T, fp4x2_e2m1_t> || std::is_same_v<T, fp4x2_e1m2_t>;
template <typename T>
inline constexpr int64_t bits_of = has_4_bits<Element<T>> ? 4 : sizeof(Element<T>) * 8;

// A result of the last Call::ask. Python gives each as a whole number and as a real one.
template <typename T>
T answer(int number) {
    auto& given = *static_cast<const EntryArgument*>(answer_at(number));
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>) {
        return (T)given.whole;
    } else if constexpr (sizeof(T) <= 4) {
        T value;  // by its bits, since a kernel may keep an index in a float
        __builtin_memcpy(&value, &given.whole, sizeof value);
        return value;
    } else {
        return T(given.real);
    }
}

// Stands for an object in Python, such as a queue.
struct Object {
    int64_t handle = 0;
    int64_t self() const { return handle; }
    void send(Call& call) const { call.word(handle); }
};

}  // namespace ascend_gui
