// The runtime that every program is linked with. It carries calls to Python, and computes nothing itself.

#include <vector>

#include "scalars.h"

namespace ascend_gui {

int64_t tiling_key = 0;
uint8_t* workspace = nullptr;

// Before the program's own global objects are made.
__attribute__((constructor(101))) static void start() {
    connect_to_python();
    control->origin = int64_t(&ascend_gui_origin);
    log_end = control->log;
    watch_this_thread();
    catch_crashes();
}

static void add_text(Call& call, const char* text, size_t size) {
    call.word(size);
    memcpy(log_end, text, size);
    log_end += (size + 7) / 8;
}

static void add_text(Call& call, const char* text) { add_text(call, text, strnlen(text, 4 * LONGEST_CALL)); }

// Python learns each file's name once, and then knows it by the address of that text.
static void name_file(const char* file) {
    static const char *known[1024], *last;
    static int count = 0;
    if (file == last) return;
    if (std::find(known, known + count, file) == known + count) {
        Call call(NAME_FILE, Site::here(file, 0), 0);
        add_text(call, file), call.ask();  // before another core can use it
        if (count < 1024) known[count++] = file;
    }
    last = file;
}

Call::Call(int number, Site site, int64_t object) {
    if (run_count) send_runs();
    if (log_end > control->log + LOG_WORDS - LONGEST_CALL) exchange();
    if (site.line) name_file(site.file);
    for (int64_t each : {int64_t(number), int64_t(site.file), int64_t(site.line), object}) word(each);
}

void Call::word(int64_t value) {
    if (log_end == control->log + LOG_WORDS) abort();  // an array argument of absurd length
    *log_end++ = value;
}

void Call::scalar(int dtype, const void* value, size_t size) {
    int64_t bits = 0;
    memcpy(&bits, value, size < 8 ? size : 8);
    word(dtype), word(bits);
}

void Call::post() {
    control->logged = log_end - control->log;
    has_posted = true;
}

void Call::ask() {
    post();
    exchange();
}

void TensorData::send(Call& call) const {
    for (int64_t each : {int64_t(is_local), base, offset, size, int64_t(dtype)}) call.word(each);
}

int64_t next_handle() { return ++handles; }

const void* answer_at(int number) { return control->answers + number; }

void catch_up() {
    send_runs();
    if (control->logged) exchange();
}

int64_t place_tensor(int position, uint32_t address, uint32_t bytes, Site site) {
    Call call(PLACE, site, 0);
    call.word(position), call.word(address), call.word(bytes), call.post();
    return next_handle();
}

void fail(const char* name, const char* problem, Site site) {
    Call call(FAIL, site, 0);
    add_text(call, name), add_text(call, problem), call.ask();
    vanish();
}

static constexpr Site NOWHERE = Site::here(nullptr, 0);

static void* allocate(size_t bytes, bool for_host, const char* name) {
    Call call(ALLOCATE, NOWHERE, 0);
    call.word(bytes), call.word(for_host), add_text(call, name), call.ask();
    return (void*)control->answers[0].whole;
}

void* allocate(size_t bytes, const char* name) { return allocate(bytes, false, name); }

void* allocate_for_host(size_t bytes) { return allocate(bytes, true, ""); }

void release(void* address) {
    Call call(RELEASE, NOWHERE, 0);
    call.word(int64_t(address)), call.ask();
}

void host_wrote(void* address, size_t bytes) {
    if (is_shared(address, bytes)) memset(static_cast<uint8_t*>(address) + arena_bytes, 0xFF, bytes);
}

const char* request(const char* name, const char* text) {
    size_t left = strlen(text);
    do {  // in pieces that fit the log; the last has the name
        size_t size = std::min<size_t>(left, 2 * LONGEST_CALL);
        Call call(REQUEST, NOWHERE, 0);
        add_text(call, size == left ? name : ""), add_text(call, text, size), call.ask();
        text += size, left -= size;
    } while (left);
    return (const char*)control->answers[0].whole;
}

const EntryArgument* entry_arguments(int64_t& blocks) {
    Call(ENTRY, NOWHERE, 0).ask();
    static std::vector<EntryArgument> given(control->answers, control->answers + MOST_ANSWERS);
    blocks = given[0].whole, workspace = (uint8_t*)given[1].whole, tiling_key = given[2].whole;
    return given.data() + 3;
}

static void run_core(int64_t turn) {
    own_turn = turn;
    block_idx = control->answers[0].whole, block_num = control->answers[1].whole;
    g_coreType = control->answers[2].whole;
    watch_this_thread();
    kernel_body(kernel_context);
    Call(CORE_END, NOWHERE, 0).post();
    hand_over();
}

void Launch::run(void (*body)(void*), void* context) const {
    kernel_body = body, kernel_context = context, traced_left = TRACED_ACCESSES;
    Call call(LAUNCH, NOWHERE, 0);
    add_text(call, kernel), call.word(blocks), call.ask();
}

// What the compiler passes to the two hooks below.
struct Location {
    const char* file;
    uint32_t line;
};

}  // namespace ascend_gui

// Processors differ in what these give, and so does a chip. So they are reported.
extern "C" void __ubsan_handle_divrem_overflow(const ascend_gui::Location* at) {
    ascend_gui::fail("/", "", ascend_gui::Site::here(at->file, at->line));
}

extern "C" void __ubsan_handle_float_cast_overflow(const ascend_gui::Location* at) {
    if (ascend_gui::own_turn) ascend_gui::Call(ascend_gui::BAD_CAST, ascend_gui::Site::here(at->file, at->line), 0).post();
}
