// Keeps a blocking call that fails half way from leaving work on the user's memory.
#pragma once

#include <thrust_like/system/stream_call.h>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Calls `queue()`, and then waits as `call` does, whether or not that threw.
template <device_runtime Runtime, class Queue>
void queue_and_wait(const stream_call<Runtime>& call, Queue queue) {
  try {
    queue();
  } catch (...) {
    try {
      call.wait();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is on its way to the caller
    }
    throw;
  }
  call.wait();
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
