// What the verbs with a functor or several inputs share: where they run, and how long they are.
#pragma once

#include <thrust_like/algorithm/verb.h>
#include <thrust_like/transfer/sides.h>

#include <cstddef>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Iterator, class Policy>
concept counts_as_host = side_of<Iterator, Policy> == side::host;

template <class Iterator, class Policy>
concept counts_as_device = side_of<Iterator, Policy> == side::device;

/// A functor runs on the device when any range is there or the policy says so.
template <class Policy, class... Iterators>
concept runs_on_device =
    device_tag<typename Policy::system_tag> || (counts_as_device<Iterators, Policy> || ...);

/// Whether one side can use all these ranges where they are.
template <class Policy, class... Iterators>
concept on_one_side =
    !((counts_as_host<Iterators, Policy> || ...) && (counts_as_device<Iterators, Policy> || ...));

/// The count of a range if it is known without a walk, and otherwise `last`.
template <policy Policy, class Input, class Sentinel>
auto count_or_end([[maybe_unused]] const char* call, [[maybe_unused]] const Input& first,
                  const Sentinel& last) {
  if constexpr (measurable<Input, Sentinel>) {
    return detail::length_of(call, first, last);
  } else {
    static_assert(!counts_as_device<Input, Policy>,
                  "a range on the device needs ends that can be subtracted");
    return last;
  }
}

/// Comes before the caller runs a functor over host ranges itself.
template <class... Iterators>
void begin_host_loop(stream_order order, const Iterators&... ranges) {
  using runtime = runtime_for<Iterators...>;
  (detail::require_reach<side::host, runtime>(ranges), ...);
  detail::begin_host_work<runtime>(order);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
