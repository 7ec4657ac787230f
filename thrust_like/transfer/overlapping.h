// `memmove` within device memory. The system's own copy is undefined for ranges that overlap.
#pragma once

#include <thrust_like/memory/storage.h>
#include <thrust_like/system/stream_call.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace THRUST_LIKE_NAMESPACE::detail {

inline std::size_t bytes_apart(const void* left, const void* right) {
  const auto one = reinterpret_cast<std::uintptr_t>(left);
  const auto other = reinterpret_cast<std::uintptr_t>(right);
  return std::max(one, other) - std::min(one, other);
}

/// Goes in steps, starting at the end that the data moves toward. A step no longer than the shift
/// is a plain copy; a shift too short to keep the device busy goes through a temporary array.
template <device_tag System>
void move_overlapping(stream_order order, std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr std::size_t max_bounce_bytes = 16 * mib;
  const std::size_t shift = bytes_apart(to, from);
  if (shift == 0) return stream_call<runtime_t<System>>(order).wait();

  const bool bounces = shift < std::min(bytes, max_bounce_bytes) / 2;
  const std::size_t step = bounces ? std::min(bytes, max_bounce_bytes) : shift;
  // A captured graph would outlive the temporary array, so that way blocks.
  const stream_call<runtime_t<System>> call(bounces ? order.blocking() : order);
  const temporary_array<std::byte, System> bounce(bounces ? step : 0);

  for (std::size_t moved = 0; moved < bytes; moved += step) {
    const std::size_t length = std::min(step, bytes - moved);
    const std::size_t offset = to < from ? moved : bytes - moved - length;
    if (bounces) call.queue_copy(bounce.data().get(), from + offset, length);
    call.queue_copy(to + offset, bounces ? bounce.data().get() : from + offset, length);
  }
  call.wait();
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
