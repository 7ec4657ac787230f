// The two events after which the library's own threads cannot be relied on: exit and fork.
#pragma once

#include <thrust_like/detail/immortal.h>
#include <thrust_like/system/host/threads.h>

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <memory>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Set only after `stop_at_exit`.
THRUST_LIKE_PROCESS_WIDE inline std::atomic<bool> process_is_exiting = false;

/// A child that is forked during `atexit` finds glibc's list locked, and hangs in `exit`, so the
/// two take turns. Neither waits for long, since another fork handler may hold what the other
/// needs.
THRUST_LIKE_PROCESS_WIDE inline process_lock fork_or_atexit;

inline void exclude_fork_and_atexit() { fork_or_atexit.lock_or_give_up(1'000'000); }

/// Has `Stop` called when the process exits. It runs before the device system shuts down if that
/// has started by now.
template <void (*Stop)()>
void stop_at_exit() {
  exclude_fork_and_atexit();
  std::atexit([] {
    process_is_exiting.store(true);
    Stop();
  });
  fork_or_atexit.unlock();
}

/// Differs between a parent and its child.
THRUST_LIKE_PROCESS_WIDE inline std::atomic<unsigned> process_generation = 0;

struct child_step {
  void (*run)();
  child_step* older;
};

THRUST_LIKE_PROCESS_WIDE inline std::atomic<child_step*> newest_child_step = nullptr;

struct fork_handlers {
  static void in_parent() { fork_or_atexit.unlock(); }
  static void in_child() {
    fork_or_atexit.unlock();
    ++process_generation;
    for (const child_step* step = newest_child_step.load(); step; step = step->older) step->run();
  }

  fork_handlers() { pthread_atfork(exclude_fork_and_atexit, in_parent, in_child); }
};

// A fork skips any handler that is added once it has begun, so these are there from the start.
THRUST_LIKE_INITIALISED_FIRST inline const made_at_load<fork_handlers> fork_handlers_at_load;

inline void run_in_every_child(void (*run)()) {
  auto* added = new child_step{run, newest_child_step.load()};
  while (!newest_child_step.compare_exchange_weak(added->older, added)) {
  }
}

template <class T>
struct renewed_by_fork {
  T state;

  renewed_by_fork() {
    static T* renewed = nullptr;
    renewed = &state;
    run_in_every_child([] { std::construct_at(renewed); });
  }
};

/// As `immortal`, for state that threads share. A forked child has none of those threads, and they
/// may have left it locked or half changed, so the child abandons it and starts with a new one.
template <class T>
T& per_process() {
  return immortal<renewed_by_fork<T>>().state;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
