// CANN's inner functions and the compiler's raw instructions. Real kernels name them in code for other chips or cases.
// So they build, and stop the run only if they are reached.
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
ASCEND_GUI_ABSENT(DuplicateImpl)
ASCEND_GUI_ABSENT(DataCopyUB2GMImpl)
ASCEND_GUI_ABSENT(DataCopyPadGm2UBImpl)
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
