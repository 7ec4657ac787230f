// Element-wise copies within the device system, for any overlap and between two devices.
#pragma once

#include <thrust_like/transfer/device_bytes.h>
#include <thrust_like/transfer/on_host.h>
#include <thrust_like/transfer/sides.h>
#include <thrust_like/transfer/wire.h>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Calls `use(held)` with copies of `count` elements at `held`. It must block, or else queue its
/// work on the stream of `call`.
template <device_runtime Runtime, class Input, class T, class Use>
void with_copies(const stream_call<Runtime>& call, const Input& first, std::size_t count, T* held,
                 Use use) {
  if constexpr (std::is_trivially_destructible_v<T>) {
    detail::launch_copy(call, first, count, detail::wire_writer<Input>(held));
  } else {  // a snapshot would not keep what its original owns
    detail::launch_copy(call, first, count, detail::make_sink(held, construct_on_device{}));
  }
  try {
    call.wait();
    use(static_cast<const T*>(held));
    detail::launch_destroy(call, held, count);
  } catch (...) {
    detail::launch_destroy(call, held, count);
    throw;
  }
}

/// Reads a step's worth of the input into a temporary array on its device, and then assigns that
/// to the output on the output's device. Orders on two devices must both wait.
template <device_runtime Runtime, class Input, class Output>
void copy_through_temporary(stream_order reading, const Input& first, std::size_t count,
                            stream_order writing, const Output& out) {
  using value = std::iter_value_t<Input>;
  const std::size_t step = std::min(count, elements_in<value>(max_bounce_bytes));
  const bool backward = detail::shifts_toward_back(first, count, out);

  const stream_call<Runtime> reader(reading);
  temporary_array<value, Runtime> held(reader, step);
  for (std::size_t moved = 0; moved < count; moved += step) {
    const std::size_t length = std::min(step, count - moved);
    const std::size_t offset = backward ? count - moved - length : moved;
    detail::with_copies(reader, detail::advanced(first, offset), length, held.data(),
                        [&](const value* source) {
                          const stream_call<Runtime> writer(writing);
                          const bool crosses = writer.context() != reader.context();
                          temporary_array<value, Runtime> crossed(writer, crosses ? length : 0);
                          if (crosses)
                            writer.queue_copy(crossed.data(), source, length * sizeof(value));
                          detail::launch_copy(writer, crosses ? crossed.data() : source, length,
                                              detail::advanced(out, offset));
                          writer.wait();
                          crossed.mark_idle();
                        });
  }
  reader.wait();
  held.mark_idle();
}

template <device_runtime Runtime, class Input, class Output>
Output copy_on_device(stream_order order, const Input& first, std::size_t count,
                      const Output& out) {
  const trace_range traced("on the device");
  const pointer_facts source = detail::require_reach<side::device, Runtime>(first);
  const pointer_facts target = detail::require_reach<side::device, Runtime>(out);

  if constexpr (touches_memory<Input> && touches_memory<Output>) {
    const auto together = [&](const void* one, const void* other) {
      const auto base_of = [&](const void* at) {
        return (at == source.address   ? source
                : at == target.address ? target
                                       : Runtime::locate(at))
            .base;
      };
      return base_of(one) == base_of(other);
    };
    const bool two_devices = source.context != no_context && target.context != no_context &&
                             source.context != target.context;
    if (two_devices || detail::may_interfere(first, count, out, together)) {
      // Both are pinned to their devices, since the second call begins inside the first.
      const auto pinned_to = [&](const pointer_facts& facts) {
        stream_order beside =
            detail::order_beside<Runtime>(two_devices ? order.blocking() : order, facts);
        if (two_devices) beside.resident = facts.address;
        return beside;
      };
      detail::copy_through_temporary<Runtime>(pinned_to(source), first, count,
                                              pinned_to(two_devices ? target : source), out);
      return detail::advanced(out, count);
    }
  }
  const stream_call<Runtime> call(
      detail::order_beside<Runtime>(order, target.context != no_context ? target : source));
  detail::launch_copy(call, first, count, out);
  call.wait();
  return detail::advanced(out, count);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
