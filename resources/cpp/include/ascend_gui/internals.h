// CANN's inner functions and the compiler's raw instructions. Some are other names of calls.
// Real kernels name the rest in code for other chips or cases. So they build, and stop the run only if they are reached.
#pragma once

namespace ascend_gui {

// A first argument of any type, which takes the line of the call.
struct AnyArgument {
    template <typename T>
    AnyArgument(const T&, Site site = Site::here()) : site(site) {}
    Site site;
};

// Any later one, also in braces.
struct Ignored {
    template <typename... Values>
    Ignored(const Values&...) {}
};

}  // namespace ascend_gui

#define ASCEND_GUI_ABSENT(name)                                \
    template <typename T = void, auto...>                      \
    void name(ascend_gui::AnyArgument first, ascend_gui::Ignored = {}, ascend_gui::Ignored = {}, ...) { \
        ascend_gui::fail(#name, "absent", first.site);         \
    }

namespace AscendC {

// From a pointer into UB to its end.
template <typename T>
LocalTensor<T> UbFrom(T* pointer, Site site) {
    uint32_t address = uint64_t(pointer) & 0xFFFFF;
    return LocalTensor<T>(TPosition::VECCALC, address, (GetRuntimeUBSize(site) - address) / sizeof(T), site);
}

template <typename T>
void DuplicateImpl(T* dst, ascend_gui::Element<T> value, int32_t count, Site site = Site::here()) {
    Duplicate(UbFrom(dst, site), value, count, site);
}
template <typename T>
void DataCopyUB2GMImpl(T* dst, T* src, const DataCopyParams& params, Site site = Site::here()) {
    DataCopy(TensorAt(dst), UbFrom(src, site), params, site);
}
template <typename T>
void DataCopyGM2UBImpl(T* dst, T* src, const DataCopyParams& params, Site site = Site::here()) {
    DataCopy(UbFrom(dst, site), TensorAt(src), params, site);
}
template <typename T>
void DataCopyPadGm2UBImpl(T* dst, T* src, const DataCopyExtParams& params, const DataCopyPadExtParams<T>& padding,
                          Site site = Site::here()) {
    DataCopyPad(UbFrom(dst, site), TensorAt(src), params, padding, site);
}
inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[], Site site = Site::here()) {
    SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT, site);
}
inline void Load3DSetFMatrixBCal(uint16_t height, uint16_t width, const uint8_t pads[], Site site = Site::here()) {
    SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_RIGHT, site);
}
template <typename T>
void Load3DSetPaddingCal(T value, Site site = Site::here()) { SetLoadDataPaddingValue(value, site); }

}  // namespace AscendC

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
ASCEND_GUI_ABSENT(copy_gm_to_ubuf_align_b8)
ASCEND_GUI_ABSENT(copy_gm_to_ubuf_align_b16)
ASCEND_GUI_ABSENT(copy_gm_to_ubuf_align_b32)
ASCEND_GUI_ABSENT(copy_ubuf_to_gm_align_b8)
ASCEND_GUI_ABSENT(copy_ubuf_to_gm_align_b16)
ASCEND_GUI_ABSENT(copy_ubuf_to_gm_align_b32)
ASCEND_GUI_ABSENT(copy_ubuf_to_ubuf)
ASCEND_GUI_ABSENT(ffts_cross_core_sync)
ASCEND_GUI_ABSENT(scatter_vnchwconv_b16)
ASCEND_GUI_ABSENT(set_va_reg_sb)
ASCEND_GUI_ABSENT(vcadd)
ASCEND_GUI_ABSENT(vor)
ASCEND_GUI_ABSENT(vector_dup)
ASCEND_GUI_ABSENT(vtranspose)
