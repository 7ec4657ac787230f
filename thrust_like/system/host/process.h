// The two events after which the library's own threads cannot be relied on: exit and fork.
#pragma once

#include <thrust_like/detail/immortal.h>
#include <thrust_like/system/host/threads.h>

#include <pthread.h>

#include <atomic>
#include <cstdlib>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Set only after `stop_at_exit`.
THRUST_LIKE_PROCESS_WIDE inline std::atomic<bool> process_is_exiting = false;
/// A child, which has none of those threads.
THRUST_LIKE_PROCESS_WIDE inline std::atomic<bool> process_is_fork = false;

/// Has `process_is_fork` set in the children that are forked from now on.
inline void notice_forks() {
  pthread_atfork(nullptr, nullptr, [] { process_is_fork.store(true); });
}

/// Has `Stop` called when the process exits, but not in a forked child. It runs before the device
/// system shuts down if that has started by now.
template <void (*Stop)()>
void stop_at_exit() {
  notice_forks();
  std::atexit([] {
    process_is_exiting.store(true);
    if (!process_is_fork.load()) Stop();
  });
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
