// A fill that the threads of a group make together.
#pragma once

#include <thrust_like/block/assign.h>
#include <thrust_like/block/group.h>
#include <thrust_like/block/wide_fill.h>
#include <thrust_like/traits/iterator.h>

#include <concepts>
#include <cstddef>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Assigning a `Value` leaves the same bytes in each element of an `Output` range, and runs no
/// user's code.
template <class Output, class Value>
concept fills_as_bytes = copies_as_bytes<Output, Output> &&
                         (std::same_as<element_t<Output>, Value> ||
                          (std::is_scalar_v<element_t<Output>> && std::is_scalar_v<Value>));

struct block_fill {
  template <block::thread_group Group, class Output, class Value, ending Ending = barrier_t>
  THRUST_LIKE_INLINE void operator()(Group&& group, Output first, Output last, const Value& value,
                                     Ending tag = {}) const {
    const auto place = detail::place_in(group);
    const auto count = static_cast<std::size_t>(last - first);
    const auto to = detail::unwrap_contiguous(first);
    if constexpr (!fills_as_bytes<Output, Value>) {
      detail::fill_elements(place, to, count, value);
    } else if constexpr (std::is_scalar_v<Value>) {
      detail::wide_fill(place, to, count, detail::assigned<element_t<Output>>(value));
    } else {
      detail::wide_fill(place, to, count, value);
    }
    detail::end_with(group, tag);
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail

namespace THRUST_LIKE_NAMESPACE::block {

/// `fill(group, first, last, value)` assigns `value` to each element, and ends with the group's
/// barrier unless a last argument says `no_barrier`. Every thread passes the same arguments.
THRUST_LIKE_BLOCK_VERB detail::block_fill fill{};

}  // namespace THRUST_LIKE_NAMESPACE::block
