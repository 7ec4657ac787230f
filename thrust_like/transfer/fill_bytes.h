// Fills contiguous memory with a byte-copyable value, wherever the memory turns out to be.
#pragma once

#include <thrust_like/transfer/kernels.h>
#include <thrust_like/transfer/on_host.h>

#include <algorithm>
#include <cstddef>
#include <new>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Stands for every type of one size and alignment, so that they share a kernel.
template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) pattern {
  std::byte bytes[Size];
};

template <device_runtime Runtime, class Pattern>
void fill_device_pattern(stream_order order, Pattern* to, std::size_t count, const Pattern& value) {
  constexpr std::size_t size = sizeof(Pattern);
  if (std::equal(value.bytes + 1, value.bytes + size, value.bytes)) {
    const stream_call<Runtime> call(order);
    call.queue_set(to, value.bytes[0], count * size);
    return call.wait();
  }
  if constexpr (compiles_kernels && size <= largest_element_in_registers) {
    if (count > 1 || !order.waits) {
      const stream_call<Runtime> call(order);
      detail::launch_fill(call, to, count, value);
      return call.wait();
    }
  }

  // The first element is written from the host, and the rest are copies of it.
  const stream_call<Runtime> call(order.blocking());
  call.queue_copy(to, &value, size);
  if constexpr (compiles_kernels && size > largest_element_in_registers) {
    if (count > 1) detail::launch_fill(call, to + 1, count - 1, static_cast<const Pattern*>(to));
  } else {
    for (std::size_t filled = 1; filled < count; filled *= 2) {
      call.queue_copy(to + filled, to, std::min(filled, count - filled) * size);
    }
  }
  call.wait();
}

/// Assigns `source`, converted once, to `count` elements, which is not zero.
template <device_runtime Runtime, bool TaggedDevice, class T, class Source>
  requires overwrites<T, const Source&>
void fill_bytes(stream_order order, T* to, std::size_t count, const Source& source) {
  using bytes = pattern<sizeof(T), alignof(T)>;
  bytes value{};
  T& converted = *std::launder(reinterpret_cast<T*>(&value));
  detail::assign_one(converted, source);

  const pointer_facts facts = Runtime::locate(to);
  if (!TaggedDevice && facts.on_host()) {
    detail::begin_host_work<Runtime>(order);
    return detail::fill_on_host(to, count, converted);
  }
  detail::fill_device_pattern<Runtime>(detail::order_beside<Runtime>(order, facts),
                                       reinterpret_cast<bytes*>(to), count, value);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
