// Puts the present bytes of one host value on the device.
#pragma once

#include <thrust_like/memory/temporary_array.h>
#include <thrust_like/traits/element.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

// Within the older drivers' limit of 4 KiB on a kernel's parameters.
inline constexpr std::size_t max_literal_bytes = 4000;

struct literal_kernel {
  std::byte* to;
  std::size_t count;
  std::byte bytes[max_literal_bytes];

  template <class Group>
  THRUST_LIKE_DEVICE void operator()(Group group, std::size_t /*block*/) const {
    for (std::size_t at = group.thread_index(); at < count; at += group.block_dimension()) {
      to[at] = bytes[at];
    }
  }
};

/// If the call does not wait, the bytes travel inside the queued commands, since a memcpy would
/// read them later, and again at each replay of a graph.
template <device_runtime Runtime>
void queue_literal(const stream_call<Runtime>& call, void* target, const void* source,
                   std::size_t bytes) {
  if (call.waits()) return call.queue_copy(target, source, bytes);
  auto* to = static_cast<std::byte*>(target);
  const auto* from = static_cast<const std::byte*>(source);
  for (std::size_t at = 0, step = 0; at < bytes; at += step) {
    if constexpr (compiles_kernels) {
      step = std::min(bytes - at, max_literal_bytes);
      literal_kernel kernel{to + at, step, {}};
      std::memcpy(kernel.bytes, from + at, step);
      call.launch(1, kernel);
    } else if (std::uint32_t word = 0; bytes - at >= 4 && align_up(to + at, 4) == to + at) {
      step = 4;
      std::memcpy(&word, from + at, step);
      call.queue_set(to + at, word, 1);
    } else {
      step = 1;
      call.queue_set(to + at, static_cast<std::uint8_t>(from[at]), 1);
    }
  }
}

/// Calls `queue(call, snapshot)` with a pointer to the bytes of `value` on the device. It blocks
/// if the order says so, or if the snapshot could outlive what `value` owns.
template <device_runtime Runtime, class T, class Queue>
void with_device_snapshot(stream_order order, const T& value, Queue queue) {
  detail::require_device_element<T>();
  const stream_call<Runtime> call(std::is_trivially_destructible_v<T> ? order : order.blocking());
  temporary_array<T, Runtime> snapshot(call, 1);
  detail::queue_literal(call, snapshot.data(), std::addressof(value), sizeof(T));
  queue(call, static_cast<const T*>(snapshot.data()));
  call.wait();
  snapshot.mark_idle();
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
