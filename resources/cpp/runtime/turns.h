// Each core is a thread, and only one thread runs at a time. Python says whose turn it is.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "crashes.h"

thread_local int64_t block_idx, block_num;
thread_local int32_t g_coreType;

namespace ascend_gui {

static thread_local int64_t own_turn = 0;
static thread_local int64_t handles = 0;
static bool has_posted = false;  // calls that Python has not run yet
static int64_t* log_end;

static std::mutex baton;
static std::map<int64_t, std::condition_variable*> waiting;
static int64_t holder = 0, started = 0;
static void (*kernel_body)(void*);
static void* kernel_context;

static void run_core(int64_t turn);

// Lets Python run the log. Gives the next turn, and starts or wakes its thread if it is another's.
static void hand_over() {
    ring();
    log_end = control->log, has_posted = false;
    if (control->turn == own_turn) return;
    std::lock_guard<std::mutex> lock(baton);
    holder = control->turn;
    if (holder > started) {
        std::thread(run_core, started = holder).detach();
    } else if (waiting.count(holder)) {
        waiting[holder]->notify_one();
    }
}

static void exchange() {
    hand_over();
    std::unique_lock<std::mutex> lock(baton);
    if (holder == own_turn) return;
    std::condition_variable wake;
    waiting[own_turn] = &wake;
    wake.wait(lock, [] { return holder == own_turn; });
    waiting.erase(own_turn);
    watch_this_thread();
}

}  // namespace ascend_gui
