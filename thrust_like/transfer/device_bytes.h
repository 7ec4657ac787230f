// Copies of bytes within device memory.
#pragma once

#include <thrust_like/memory/temporary_array.h>
#include <thrust_like/system/stream_call.h>
#include <thrust_like/transfer/kernels.h>

#include <algorithm>
#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The most that a copy between overlapping ranges holds in a temporary array.
inline constexpr std::size_t max_bounce_bytes = 16 * mib;

/// Between ranges that do not overlap.
template <device_runtime Runtime>
void copy_device_bytes(stream_order order, std::byte* to, const std::byte* from,
                       std::size_t bytes) {
  const stream_call<Runtime> call(order);
  if constexpr (compiles_kernels) {
    // The driver's copy loses up to a quarter of its rate between ends that differ in alignment.
    const auto here = [&](const void* at) { return Runtime::locate(at).context == call.context(); };
    if (bytes >= mib && bytes_apart(to, from) % vector_bytes != 0 && here(to) && here(from)) {
      detail::launch_copy(call, from, bytes, to);
      return call.wait();
    }
  }
  call.copy(to, from, bytes);
}

/// `memmove`, for which the system's own copy is undefined. It goes in steps, starting at the end
/// that the data moves toward. A step no longer than the shift is a plain copy; a shift too short
/// to keep the device busy goes through a temporary array.
template <device_runtime Runtime>
void move_overlapping(stream_order order, std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t shift = bytes_apart(to, from);
  if (shift == 0) return stream_call<Runtime>(order).wait();

  const bool bounces = shift < std::min(bytes, max_bounce_bytes) / 2;
  const std::size_t step = bounces ? std::min(bytes, max_bounce_bytes) : shift;
  // A captured graph would outlive the temporary array, so that way blocks.
  const stream_call<Runtime> call(bounces ? order.blocking() : order);
  temporary_array<std::byte, Runtime> bounce(call, bounces ? step : 0);

  for (std::size_t moved = 0; moved < bytes; moved += step) {
    const std::size_t length = std::min(step, bytes - moved);
    const std::size_t offset = to < from ? moved : bytes - moved - length;
    if (bounces) call.queue_copy(bounce.data(), from + offset, length);
    call.queue_copy(to + offset, bounces ? bounce.data() : from + offset, length);
  }
  call.wait();
  bounce.mark_idle();
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
