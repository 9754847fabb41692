// Ascend C, as Ascend GUI emulates it. These headers only declare and forward: what a call does is written in Python.
#pragma once

#include <ascend_gui/keywords.h>
#include <ascend_gui/types.h>

// The generated header comes in two parts: enums, which tensors need, and then the calls, which need tensors.
#define ASCEND_GUI_PART 1
#include <ascend_gui/declarations.h>
#undef ASCEND_GUI_PART
#include <ascend_gui/tensors.h>
#include <ascend_gui/scalars.h>
#include <ascend_gui/layouts.h>
#include <ascend_gui/library.h>
#include <ascend_gui/declarations.h>

#include <acl/acl.h>  // kernel files call it unasked
#include <ascend_gui/debugging.h>
#include <ascend_gui/entry.h>
#include <ascend_gui/helpers.h>
#include <ascend_gui/internals.h>

enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

using QuePosition = TPosition;
using TEventID = int8_t;

// A core has one TPipe, which any function can ask for.
struct TPipe;
inline thread_local TPipe* current_pipe = nullptr;
struct TPipe : PipeObject {
    TPipe(Site site = Site::here()) : PipeObject(site), made_at(site) { current_pipe = this; }
    ~TPipe() { Destroy(made_at); }
    Site made_at;
};

constexpr int32_t MIX = 0, AIC = 1, AIV = 2, AIC_TYPE = AIC, AIV_TYPE = AIV;  // values of g_coreType

// The first 16 MiB of a workspace are the system's.
constexpr uint32_t RESERVED_WORKSPACE = 16 << 20;
inline uint8_t* GetSysWorkSpacePtr() { return ascend_gui::workspace; }
// The framework has set an operator's, and its kernel's own call then changes nothing.
inline void SetSysWorkspace(uint8_t* workspace) {
    if (workspace != ascend_gui::workspace + RESERVED_WORKSPACE) ascend_gui::workspace = workspace;
}
inline void SetSysWorkSpacePtr(uint8_t* workspace) { SetSysWorkspace(workspace); }
inline void SetSysWorkspaceForce(uint8_t* workspace) { SetSysWorkspace(workspace); }
// The kernel of an operator project is given the user's part already.
inline uint8_t* GetUserWorkspace(uint8_t* workspace) {
    return (GetSysWorkSpacePtr() ? GetSysWorkSpacePtr() : workspace) + RESERVED_WORKSPACE;
}

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return AscendC::current_pipe; }
using AscendC::GetSysWorkSpacePtr;
namespace AscendC { using ::GetTPipePtr; }

#define ASCEND_IS_AIC (g_coreType == AscendC::AIC)
#define ASCEND_IS_AIV (g_coreType == AscendC::AIV)
#define ASCEND_IS_NOT_AIC (g_coreType != AscendC::AIC)
#define ASCEND_IS_NOT_AIV (g_coreType != AscendC::AIV)
#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) (ascend_gui::tiling_key == (key))
#endif

// The compiler's own names for some calls.
#define pipe_barrier(pipe) AscendC::PipeBarrier<pipe>()
#define set_flag(source, target, id) AscendC::TQueSync<source, target>().SetFlag(id)
#define wait_flag(source, target, id) AscendC::TQueSync<source, target>().WaitFlag(id)
#define wait_flag_dev(id) AscendC::CrossCoreWaitFlag(id)
#define set_mask_norm() AscendC::SetMaskNorm()
#define set_mask_count() AscendC::SetMaskCount()
#define set_vector_mask(high, low) AscendC::SetVectorMask<half>(high, low)
#define set_atomic_none() AscendC::SetAtomicNone()
#define get_subblockid() AscendC::GetSubBlockIdx()
#define get_subblockdim() AscendC::GetSubBlockNum()
#define get_acc_val() AscendC::GetAccVal()
#define get_max_min_cnt() \
    [] { uint32_t value, index; AscendC::GetReduceMaxMinCount(value, index); return int64_t(index) << 32 | value; }()
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
