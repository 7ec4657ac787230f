// The choice of route for a copy, from its iterators' types and its policy.
#pragma once

#include <thrust_like/transfer/copy_bytes.h>
#include <thrust_like/transfer/managed.h>
#include <thrust_like/transfer/on_device.h>
#include <thrust_like/transfer/on_host.h>
#include <thrust_like/transfer/sides.h>
#include <thrust_like/transfer/staged.h>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

enum class route {
  same_system,  ///< Nothing crosses the link.
  trivial,      ///< Bytes cross as they are.
  staged,       ///< Elements are converted, gathered or assigned on the way.
};

/// The route that a copy without a policy takes.
template <class Input, class Output>
inline constexpr route route_v = detail::used_on_device<Input, Output, detail::no_policy> ==
                                         detail::used_on_device<Output, Input, detail::no_policy>
                                     ? route::same_system
                                 : detail::copies_as_bytes<Input, Output> ? route::trivial
                                                                          : route::staged;

namespace detail {

template <contiguous Iterator>
auto* bytes_at(const Iterator& position) {
  using byte = std::conditional_t<std::is_const_v<element_t<Iterator>>, const std::byte, std::byte>;
  return reinterpret_cast<byte*>(detail::raw_address(position));
}

/// Whether the memory that counts as the device's in a copy across the link is pinned, so that the
/// host can do it all. That would change where the user's code runs, so there must be none.
template <class OnDevice, class Input, class Output>
concept may_stay_on_host =
    contiguous<OnDevice> && !device_only_tag<home_t<OnDevice>> && copies_unattended<Input, Output>;

template <policy Policy, class Input, class Output>
Output route_copy_n(stream_order order, Input first, std::size_t count, Output out) {
  using runtime = runtime_for<Input, Output>;
  constexpr bool from_device = used_on_device<Input, Output, Policy>;
  constexpr bool to_device = used_on_device<Output, Input, Policy>;
  if (count == 0) return out;
  const std::size_t bytes = detail::checked_bytes<std::iter_value_t<Input>>("copy", count);

  if constexpr (to_device || copies_as_bytes<Input, Output>) {
    detail::fetch_if_managed<runtime>(order, out, count);
  }
  if constexpr (to_device && from_device) detail::fetch_if_managed<runtime>(order, first, count);

  if constexpr (copies_as_bytes<Input, Output>) {
    require_address(detail::raw_address(first));
    require_address(detail::raw_address(out));
    if (own_host_memory<Input> && own_host_memory<Output> && order.waits) {
      detail::run_in_order<runtime>(
          order, host_move(detail::bytes_at(out), detail::bytes_at(first), bytes));
      return detail::advanced(out, count);
    }
    detail::copy_bytes<runtime>(order, detail::bytes_at(out), detail::bytes_at(first), bytes,
                                {device_only_tag<home_t<Output>>, device_only_tag<home_t<Input>>});
    return detail::advanced(out, count);
  } else {
    if constexpr (!from_device) detail::require_reach<side::host, runtime>(first);
    if constexpr (!to_device) detail::require_reach<side::host, runtime>(out);
    [[maybe_unused]] const auto pinned = [](const auto& position) {
      return runtime::locate(detail::raw_address(position)).kind == memory_kind::pinned;
    };

    if constexpr (from_device && to_device) {
      return detail::copy_on_device<runtime>(order, first, count, out);
    } else if constexpr (to_device) {
      if constexpr (may_stay_on_host<Output, Input, Output>) {
        if (pinned(out)) return detail::copy_on_host<runtime>(order, first, count, out);
      }
      return detail::upload<runtime>(order, std::move(first), count, out);
    } else if constexpr (from_device) {
      if constexpr (may_stay_on_host<Input, Input, Output>) {
        if (pinned(first)) return detail::copy_on_host<runtime>(order, first, count, out);
      }
      return detail::download<runtime>(order, first, count, std::move(out));
    } else {
      return detail::copy_on_host<runtime>(order, std::move(first), count, std::move(out));
    }
  }
}

/// For a range that is not empty and whose length is not known, which only the host can walk.
template <policy Policy, class Input, class Sentinel, class Output>
Output route_copy_until(stream_order order, Input first, Sentinel last, Output out) {
  using runtime = runtime_for<Input, Output>;
  static_assert(side_of<Input, Policy> != side::device,
                "a range on the device needs ends that can be subtracted");
  detail::require_reach<side::host, runtime>(first);

  if constexpr (side_of<Output, Policy> == side::device) {
    return detail::upload_until<runtime>(order, std::move(first), std::move(last), std::move(out));
  } else {
    detail::require_reach<side::host, runtime>(out);
    const trace_range traced("on the host");
    detail::begin_host_work<runtime>(order);
    serial_reader(std::move(first), std::move(last)).read(out, SIZE_MAX);
    return out;
  }
}

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
