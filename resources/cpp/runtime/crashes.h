// When the program crashes or must stop, it leaves the addresses of its calls. Python turns them into the user's line.
#pragma once

#include <unwind.h>

#include <csignal>

#include "channel.h"

extern "C" void ascend_gui_origin() {}

namespace ascend_gui {

static void leave_frames(int signal) {
    control->signal = signal;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void*) {
            int is_exact = 0;
            int64_t address = _Unwind_GetIPInfo(frame, &is_exact);
            control->frames[control->frame_count++] = address - !is_exact;  // a return address lies after its call
            return control->frame_count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        nullptr);
    vanish();
}

#ifdef _WIN32
static void watch_this_thread() {}
static void interrupt_running_thread() { vanish(); }
static void catch_crashes() {
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    for (int each : {SIGSEGV, SIGFPE, SIGILL, SIGABRT}) signal(each, leave_frames);
}
#else
static pthread_t running_thread;

// Each thread calls this when its turn comes. The handler has a stack of its own, for a stack that has overflowed.
static void watch_this_thread() {
    static char room[1 << 17];
    stack_t stack{};
    stack.ss_sp = room, stack.ss_size = sizeof room;
    sigaltstack(&stack, nullptr);
    running_thread = pthread_self();
}

static void interrupt_running_thread() { pthread_kill(running_thread, SIGABRT); }

static void catch_crashes() {
    struct sigaction action {};
    action.sa_handler = leave_frames, action.sa_flags = SA_ONSTACK;
    for (int each : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) sigaction(each, &action, nullptr);
}
#endif

}  // namespace ascend_gui
