// What our headers need from runtime.cpp. A call computes nothing here: its arguments go to the emulator, in Python.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace ascend_gui {

// A line of the user's source. As a default argument, here() is the line of the call.
class Site {
public:
    static constexpr Site here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return Site(file, line, 0);
    }
    // The call that returns to this address. Python finds its line.
    static Site at(const void* after) { return Site((const char*)after - 1, 0, 0); }
    const char* file;
    int line;

private:
    constexpr Site(const char* file, int line, int) : file(file), line(line) {}
};

// One call to the emulator. Its arguments are 64-bit words.
struct Call {
    Call(int number, Site site, int64_t object);
    void word(int64_t value);
    void scalar(int dtype, const void* value, size_t size);
    void post();  // goes on at once; the emulator runs the call later
    void ask();   // waits until the emulator has run the call
};

// Python numbers the objects and local tensors of a core in the order of their calls, and so do we.
// So a call that gives one of them need not wait for its result.
int64_t next_handle();
const void* answer_at(int number);

// A LocalTensor or a GlobalTensor, without its type.
struct TensorData {
    int64_t base = 0;    // the handle of a local tensor, or an address in GM
    int64_t offset = 0;  // in bits
    int64_t size = -1;   // in bits from the base, if the kernel has set it
    int32_t dtype = 0;
    bool is_local = false;
    void send(Call& call) const;
};

struct Extent {
    uint8_t* data;
    int64_t bytes;
    int position;
};
Extent extent_of(const TensorData& tensor, Site site);  // of a local tensor
int64_t place_tensor(int position, uint32_t address, uint32_t bytes, Site site);
void get_value(const TensorData& tensor, int64_t index, void* value, size_t size, Site site);
void set_value(const TensorData& tensor, int64_t index, const void* value, size_t size, Site site);
void* element_at(const TensorData& tensor, int64_t index, size_t size, Site site);

// Waits until the emulator has run all calls so far.
void catch_up();
[[noreturn]] void fail(const char* call, const char* problem, Site site);

// Device memory. host_wrote marks bytes as holding real values.
void* allocate(size_t bytes, const char* name = "");
void* allocate_for_host(size_t bytes);  // the host writes it without telling us
void release(void* address);
void host_wrote(void* address, size_t bytes);

// Calls a function of the Python side. The answer lasts until the next request.
const char* request(const char* name, const char* text);

// `kernel<<<blocks, l2, stream>>>(x)` becomes `Launch("kernel", blocks, l2, stream) << [&] { kernel(x); }`.
struct Launch {
    template <typename... Ignored>
    Launch(const char* kernel, int64_t blocks, const Ignored&...) : kernel(kernel), blocks(blocks) {}
    template <typename Body>
    void operator<<(Body body) const {
        run([](void* context) { (*static_cast<Body*>(context))(); }, &body);
    }
    void run(void (*body)(void*), void* context) const;
    const char* kernel;
    int64_t blocks;
};

// The arguments that a config gives its kernel.
struct EntryArgument {
    int64_t whole;  // or an address
    double real;
    int64_t bytes;  // behind the address
};
const EntryArgument* entry_arguments(int64_t& blocks);

extern int64_t tiling_key;
extern uint8_t* workspace;

}  // namespace ascend_gui

// The vendor's built-in variables. They are set when a core starts.
extern thread_local int64_t block_idx;
extern thread_local int64_t block_num;
extern thread_local int32_t g_coreType;
