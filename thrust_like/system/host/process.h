// The two events after which the library's own threads cannot be relied on: exit and fork.
#pragma once

#include <thrust_like/system/host/threads.h>

#include <pthread.h>

#include <atomic>
#include <cstdlib>

namespace THRUST_LIKE_NAMESPACE::detail {

inline std::atomic<bool> process_is_exiting = false;  // set only after `stop_at_exit`
inline std::atomic<bool> process_is_fork = false;     // a child, which has none of those threads

/// Has `process_is_fork` set in the children that are forked from now on.
inline void notice_forks() {
  pthread_atfork(nullptr, nullptr, [] { process_is_fork.store(true); });
}

/// Has `Stop` called when the process exits, but not in a forked child. It runs before the device
/// system shuts down if that has started by now.
template <void (*Stop)()>
void stop_at_exit() {
  keep_module_loaded();
  notice_forks();
  std::atexit([] {
    process_is_exiting.store(true);
    if (!process_is_fork.load()) Stop();
  });
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
