// The line to Python. Calls collect in a log in shared memory, so that a crash loses none of them.
// When we need an answer, we write a byte to a pipe and wait for a byte back. ascend_gui/cpp/arena.py is the other end.
#pragma once

#include <ascend_gui/runtime.h>
#include <fcntl.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace ascend_gui {

constexpr int MOST_FRAMES = 56, MOST_ANSWERS = 1024, LOG_WORDS = 1 << 14, LONGEST_CALL = 1 << 12;

// The start of the shared memory.
struct Control {
    int64_t address;    // of this struct, in this process
    int64_t logged;     // words of whole calls in the log
    int64_t turn;       // who goes on: 0 is the host, and cores count up from 1
    int64_t interrupt;  // Python wants to know where we are, before it ends us
    int64_t signal;     // that ended us
    int64_t frame_count;
    int64_t origin;  // the address of a known function, from which frames are counted
    int64_t mark;    // Python's; if it changes, the program has written over this struct
    int64_t frames[MOST_FRAMES];
    EntryArgument answers[MOST_ANSWERS];
    int64_t log[LOG_WORDS];
};

// The messages that are no instruction. Instructions have the numbers from 0.
enum Message {
    NAME_FILE = -1, ALLOCATE = -2, RELEASE = -3, REQUEST = -4, ENTRY = -5, LAUNCH = -6, CORE_END = -7, PLACE = -8,
    LOCATE = -9, GET_VALUE = -10, SET_VALUE = -11, ACCESSES = -12, GIVE_WAY = -13, FAIL = -14, BAD_CAST = -15,
};

static Control* control;
static uint8_t* arena;
static size_t arena_bytes;  // of data; as many bytes of shadow follow
static int to_python, from_python;

[[noreturn]] static void vanish() {
#ifndef _WIN32
    kill(0, SIGKILL);  // our process group, with whatever the program has forked
#endif
    _exit(1);
}

static void ring() {
    char byte = 'r';
    if (write(to_python, &byte, 1) != 1) vanish();
    long count;
    do count = read(from_python, &byte, 1);
    while (count < 0 && errno == EINTR);
    if (count != 1) vanish();
}

static void interrupt_running_thread();

// The ticks let Python report progress and keep its deadline. Once Python is gone they fail, and we end.
static void tick() {
    while (write(to_python, "t", 1) == 1) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        if (control->interrupt) interrupt_running_thread();
    }
    vanish();
}

static void connect_to_python() {
    const char* name = getenv("ASCEND_GUI_ARENA");
    const char* bytes = getenv("ASCEND_GUI_ARENA_BYTES");
    if (!name || !bytes) {
        fputs("This program runs only inside Ascend GUI.\n", stderr);
        _exit(2);
    }
    arena_bytes = strtoull(bytes, nullptr, 10);
#ifdef _WIN32
    _fmode = _O_BINARY;  // as on the Linux that the program was written for
    _setmode(0, _O_BINARY), _setmode(1, _O_BINARY);
    void* mapped = MapViewOfFile(OpenFileMappingA(FILE_MAP_ALL_ACCESS, false, name), FILE_MAP_ALL_ACCESS, 0, 0, 0);
    const char* nothing = "NUL";
#else
    void* mapped = mmap(nullptr, 2 * arena_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, atoi(name), 0);
    if (mapped == MAP_FAILED) mapped = nullptr;
    signal(SIGPIPE, SIG_IGN);
    const char* nothing = "/dev/null";
#endif
    if (!mapped) {
        fputs("The device's memory could not be mapped.\n", stderr);
        _exit(2);
    }
    arena = static_cast<uint8_t*>(mapped), control = static_cast<Control*>(mapped);
    control->address = int64_t(arena);
    // Standard input and output are the pipes. The program gets an empty input, and prints to standard error.
    from_python = dup(0), to_python = dup(1);
#ifndef _WIN32
    fcntl(from_python, F_SETFD, FD_CLOEXEC), fcntl(to_python, F_SETFD, FD_CLOEXEC);
    pthread_atfork(nullptr, nullptr, [] { close(to_python), close(from_python); });  // or Python would wait for a fork
#endif
    dup2(open(nothing, O_RDONLY), 0), dup2(2, 1);
    setvbuf(stdout, nullptr, _IONBF, 0);
    std::thread(tick).detach();
}

}  // namespace ascend_gui
