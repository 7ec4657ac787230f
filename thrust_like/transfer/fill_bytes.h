// Fills contiguous memory with a byte-copyable value, wherever the memory turns out to be.
#pragma once

#include <thrust_like/memory/snapshot.h>
#include <thrust_like/transfer/kernels.h>
#include <thrust_like/transfer/on_host.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Stands for every type of one size and alignment, so that they share a kernel.
template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) pattern {
  std::byte bytes[Size];
};

/// Queues a memset of `Word`s, if the pattern is one such word over and over.
template <class Word, device_runtime Runtime, class Pattern>
bool try_set(const stream_call<Runtime>& call, Pattern* to, std::size_t count,
             const Pattern& value) {
  if constexpr (sizeof(Pattern) % sizeof(Word) == 0) {
    if (low_bits(to) % sizeof(Word) == 0 &&
        std::equal(value.bytes + sizeof(Word), std::end(value.bytes), value.bytes)) {
      Word word = 0;
      std::memcpy(&word, value.bytes, sizeof word);
      call.queue_set(to, word, count * (sizeof(Pattern) / sizeof word));
      return true;
    }
  }
  return false;
}

template <device_runtime Runtime, class Pattern>
void queue_fill(const stream_call<Runtime>& call, Pattern* to, std::size_t count,
                const Pattern& value, memory_kind kind) {
  constexpr std::size_t size = sizeof(Pattern);
  if (detail::try_set<std::uint8_t>(call, to, count, value)) return;
  if (count == 1 && call.waits() && kind == memory_kind::device)
    return call.queue_copy(to, &value, size);
  if (detail::try_set<std::uint32_t>(call, to, count, value)) return;
  if (detail::try_set<std::uint16_t>(call, to, count, value)) return;

  if constexpr (compiles_kernels && size <= largest_element_in_registers) {
    detail::launch_fill(call, to, count, value);
  } else {
    // The first element is written from the host, and the rest are copies of it.
    detail::queue_literal(call, to, &value, size);
    if constexpr (compiles_kernels) {
      if (count > 1) detail::launch_fill(call, to + 1, count - 1, static_cast<const Pattern*>(to));
    } else {
      for (std::size_t filled = 1; filled < count; filled *= 2) {
        call.queue_copy(to + filled, to, std::min(filled, count - filled) * size);
      }
    }
  }
}

/// Assigns `source`, converted once, to `count` elements of an `Output`, at least one.
template <device_runtime Runtime, class Output, class T, class Source>
  requires overwrites<T, const Source&>
void fill_bytes(stream_order order, T* to, std::size_t count, const Source& source) {
  using bytes = pattern<sizeof(T), alignof(T)>;
  converted<T> value(std::in_place, source);
  const pointer_facts facts =
      own_host_memory<Output> && order.waits ? pointer_facts() : Runtime::locate(to);
  const auto on_host = [&] { return detail::host_fill(to, count, value.get()); };
  if (!device_only_tag<home_t<Output>> && facts.on_host()) {
    // A fill by the device is cheaper to queue, unless it takes copies, which the driver would make
    // the caller wait for.
    const bool by_device = facts.pinned_for(count * sizeof(T)) &&
                           (compiles_kernels ? !order.waits && order.orders_host_work
                                             : detail::left_to_device<Runtime>(order));
    if (!by_device) return detail::run_in_order<Runtime>(order, on_host());
  }
  order = detail::order_beside<Runtime>(order, facts);
  if (order.waits && detail::done_in_devices_place<Runtime>(order, on_host)) return;
  const trace_range traced("on the device");
  const auto repeated = std::bit_cast<bytes>(value);  // a queued copy may read it until the wait
  const stream_call<Runtime> call(order);
  detail::queue_fill(call, reinterpret_cast<bytes*>(to), count, repeated, facts.kind);
  call.wait();
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
