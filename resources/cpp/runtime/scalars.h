// GetValue, SetValue and raw pointers. The first accesses of a launch go to Python one by one, so that Steps shows them.
// Later ones happen here, with the same bounds and shadows, and Python gets them as runs of evenly spaced elements.
#pragma once

#include <algorithm>

#include "turns.h"

namespace ascend_gui {

constexpr int TRACED_ACCESSES = 2000, POLLS_PER_TURN = 256, OPEN_RUNS = 16, KNOWN_EXTENTS = 16;
constexpr int FIRST_UNSIGNED = 4, PACKED_INT4 = 13, FIRST_FP4 = 19;  // places in CPP_TYPES of ascend_gui/cpp/types.py

struct Run {
    TensorData tensor;
    const char* file;  // with line 0, the address of the code
    int line;
    bool is_store;
    int64_t first, step, count, last;
};

static int traced_left = 0;
static Run runs[OPEN_RUNS];
static int run_count = 0, polls = 0;

static void send_runs() {
    Run open[OPEN_RUNS];  // a full log hands the turn over, and another core may then add its own
    int count = run_count;
    std::copy(runs, runs + count, open);
    bool had_posted = has_posted;
    run_count = 0;
    for (int at = 0; at < count; ++at) {
        const Run& run = open[at];
        Call call(ACCESSES, Site::here(run.file, run.line), 0);
        run.tensor.send(call);
        for (int64_t each : {int64_t(run.is_store), run.first, run.step, run.count}) call.word(each);
        call.post();
    }
    has_posted = had_posted;  // these change no memory, so nothing needs to wait for them
}

static void add_access(const TensorData& tensor, int64_t index, bool is_store, const char* file, int line) {
    for (int at = 0; at < run_count; ++at) {
        Run& run = runs[at];
        if (run.line != line || run.file != file || run.is_store != is_store || run.tensor.base != tensor.base ||
            run.tensor.offset != tensor.offset || run.tensor.dtype != tensor.dtype) {
            continue;
        }
        if (index == run.last) {
            if (!is_store && !tensor.is_local && ++polls % POLLS_PER_TURN == 0) {  // it may wait for another core
                Call(GIVE_WAY, Site::here(file, line), 0).ask();
            }
            return;
        }
        if (run.count == 1) run.step = index - run.last;
        if (index - run.last == run.step) {
            run.last = index, ++run.count;
            return;
        }
        send_runs();
        break;
    }
    if (run_count == OPEN_RUNS) send_runs();
    runs[run_count++] = {tensor, file, line, is_store, index, 1, 1, index};
}

static bool is_shared(const void* address, size_t size) {
    return size_t((const uint8_t*)address - arena) - sizeof(Control) <= arena_bytes - sizeof(Control) - size;
}

// Where a local tensor lies in shared memory. Only Python knows, so the answers are kept.
static Extent whole_extent(int64_t handle, Site site) {
    static thread_local struct { int64_t handle; Extent extent; } known[KNOWN_EXTENTS];
    auto& entry = known[handle % KNOWN_EXTENTS];
    if (entry.handle != handle || !handle) {
        Call call(LOCATE, site, 0);
        call.word(handle);
        call.ask();
        const EntryArgument* answers = control->answers;
        entry = {handle, {(uint8_t*)answers[0].whole, answers[1].whole, int(answers[2].whole)}};
    }
    return entry.extent;
}

Extent extent_of(const TensorData& tensor, Site site) {
    Extent whole = whole_extent(tensor.base, site);
    int64_t bytes = tensor.size < 0 ? whole.bytes : tensor.size / 8;
    return {whole.data + tensor.offset / 8, bytes - tensor.offset / 8, whole.position};
}

// The element's address, or null if only Python can say what happens there.
static uint8_t* address_of(const TensorData& tensor, int64_t index, size_t size, Site site) {
    uint8_t* start = tensor.is_local ? extent_of(tensor, site).data : (uint8_t*)tensor.base + tensor.offset / 8;
    return is_shared(start + index * size, size) ? start + index * size : nullptr;  // Python checks the bounds
}

static bool is_packed(const TensorData& tensor) { return tensor.dtype == PACKED_INT4 || tensor.dtype >= FIRST_FP4; }

static uint8_t* native_address(const TensorData& tensor, int64_t index, size_t size, Site site) {
    if (traced_left > 0 || is_packed(tensor) || size > 8) return nullptr;
    if (has_posted) catch_up();
    return address_of(tensor, index, size, site);
}

void get_value(const TensorData& tensor, int64_t index, void* value, size_t size, Site site) {
    uint8_t* address = native_address(tensor, index, size, site);
    if (address && address[arena_bytes] && address[arena_bytes + size - 1]) {
        add_access(tensor, index, false, site.file, site.line);
        memcpy(value, address, size);
        return;
    }
    traced_left -= traced_left > 0;
    Call call(GET_VALUE, site, 0);
    tensor.send(call), call.word(index), call.ask();
    memcpy(value, &control->answers[0].whole, size < 8 ? size : 8);
}

void set_value(const TensorData& tensor, int64_t index, const void* value, size_t size, Site site) {
    if (uint8_t* address = native_address(tensor, index, size, site)) {
        add_access(tensor, index, true, site.file, site.line);
        memcpy(address, value, size);
        memset(address + arena_bytes, 0xFF, size);
        return;
    }
    traced_left -= traced_left > 0;
    Call call(SET_VALUE, site, 0);
    tensor.send(call), call.word(index), call.scalar(tensor.dtype, value, size), call.post();
}

// `tensor(i)` gives a reference. The access comes later, as a raw one, and takes its tensor and its line from here.
static thread_local struct Reference {
    uint8_t* address;
    TensorData tensor;
    int64_t index;
    const char* file;
    int line;
} references[4];

void* element_at(const TensorData& tensor, int64_t index, size_t size, Site site) {
    static unsigned count = 0;
    uint8_t* address = address_of(tensor, index, size, site);
    if (!address) {
        add_access(tensor, index, true, site.file, site.line);
        catch_up();  // Python says what is wrong
        abort();
    }
    references[count++ % 4] = {address, tensor, index, site.file, site.line};
    return address;
}

static void raw_access(uint8_t* address, size_t size, bool is_store, void* code) {
    if (address < arena + sizeof(Control)) return;  // our headers read their answers there
    if (!is_shared(address, size)) fail("*", "", Site::here((const char*)code - 1, 0));
    if (!own_turn) {
        if (is_store) memset(address + arena_bytes, 0xFF, size);
        return;
    }
    if (has_posted) catch_up();
    if (is_store) memset(address + arena_bytes, 0xFF, size);
    for (const Reference& reference : references) {
        if (reference.address == address) {
            return add_access(reference.tensor, reference.index, is_store, reference.file, reference.line);
        }
    }
    // Unsigned elements of this size, counted from the start of the shared memory.
    size_t unit = 1;
    while (unit < 8 && (size | size_t(address - arena)) % (2 * unit) == 0) unit *= 2;
    TensorData memory{0, 0, -1, FIRST_UNSIGNED + __builtin_ctz(unit), false};
    for (size_t at = 0; at < size; at += unit) {
        add_access(memory, (address + at - arena) / unit, is_store, (const char*)code - 1, 0);
    }
}

}  // namespace ascend_gui

// The compiler calls these at each load and store of the user's code: g++ by the first name, clang by the second.
#define HOOK(name, size, is_store)                                                                   \
    extern "C" void name {                                                                           \
        if (size_t(address - ascend_gui::arena) < 2 * ascend_gui::arena_bytes) {                     \
            ascend_gui::raw_access(address, size, is_store, __builtin_return_address(0));            \
        }                                                                                            \
    }
#define HOOKS(size)                                                    \
    HOOK(__asan_load##size##_noabort(uint8_t* address), size, false)   \
    HOOK(__asan_store##size##_noabort(uint8_t* address), size, true)   \
    HOOK(__sanitizer_cov_load##size(uint8_t* address), size, false)    \
    HOOK(__sanitizer_cov_store##size(uint8_t* address), size, true)
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
HOOK(__asan_loadN_noabort(uint8_t* address, size_t bytes), bytes, false)
HOOK(__asan_storeN_noabort(uint8_t* address, size_t bytes), bytes, true)
extern "C" void __asan_handle_no_return() {}
extern "C" void __asan_before_dynamic_init(const char*) {}
extern "C" void __asan_after_dynamic_init() {}
