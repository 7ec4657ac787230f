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

/// Has `Stop` called when the process exits. It runs before the device system shuts down if that
/// has started by now.
template <void (*Stop)()>
void stop_at_exit() {
  std::atexit([] {
    process_is_exiting.store(true);
    Stop();
  });
}

/// Differs between a parent and its child, once there is any `per_process` state.
THRUST_LIKE_PROCESS_WIDE inline std::atomic<unsigned> process_generation = 0;

template <class T>
struct renewed_by_fork {
  T state;

  renewed_by_fork() {
    static T* renewed = nullptr;
    renewed = &state;
    pthread_atfork(nullptr, nullptr, [] {
      ++process_generation;
      std::construct_at(renewed);
    });
  }
};

/// As `immortal`, for state that threads share. A forked child has none of those threads, and they
/// may have left it locked or half changed, so the child abandons it and starts with a new one.
template <class T>
T& per_process() {
  return immortal<renewed_by_fork<T>>().state;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
