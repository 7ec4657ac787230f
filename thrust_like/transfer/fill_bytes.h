// Fills device memory with a repeated pattern, without a kernel.
#pragma once

#include <thrust_like/system/stream_call.h>

#include <algorithm>
#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// `bytes` is a multiple of `pattern_bytes`, and not zero. Blocks.
template <device_runtime Runtime>
void fill_bytes(stream_order order, std::byte* to, std::size_t bytes, const std::byte* pattern,
                std::size_t pattern_bytes) {
  const stream_call<Runtime> call(order.blocking());
  if (std::equal(pattern + 1, pattern + pattern_bytes, pattern)) {
    call.queue_set(to, *pattern, bytes);
  } else {
    call.queue_copy(to, pattern, pattern_bytes);
    for (std::size_t filled = pattern_bytes; filled < bytes; filled *= 2) {
      call.queue_copy(to + filled, to, std::min(filled, bytes - filled));
    }
  }
  call.wait();
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
