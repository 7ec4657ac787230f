// The copy verbs.
#pragma once

#include <thrust_like/algorithm/verb.h>
#include <thrust_like/transfer/call_order.h>
#include <thrust_like/transfer/route.h>
#include <thrust_like/transfer/view_route.h>

#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

namespace detail::verbs {

template <policy Policy, class Input, class Size, class Output>
Output copy_n(const Policy& policy, Input first, Size size, Output out) {
  const std::size_t count = detail::count_of(size);
  const call_order order(policy, count, out, first);
  return detail::route_copy_n<Policy>(order, std::move(first), count, std::move(out));
}

template <policy Policy, class Input, class Sentinel, class Output>
Output copy(const Policy& policy, Input first, Sentinel last, Output out) {
  if constexpr (measurable<Input, Sentinel>) {
    const std::size_t count = detail::length_of("copy", first, last);
    return verbs::copy_n(policy, std::move(first), count, std::move(out));
  } else {
    const bool empty = !(first != last);
    const call_order order(policy, empty ? 0 : 1, out, first);
    if (empty) return out;
    return detail::route_copy_until<Policy>(order, std::move(first), std::move(last),
                                            std::move(out));
  }
}

/// A range that can be measured without being used up.
template <class Range>
concept countable_range = any_range<Range> && (requires(Range& range) {
                            std::ranges::size(range);
                          } || multi_pass<decltype(std::ranges::begin(std::declval<Range&>()))>);

template <policy Policy, countable_range Source, countable_range Destination>
auto copy(const Policy& policy, Source&& source, Destination&& destination) {
  const auto count = std::ranges::distance(source);
  const auto room = std::ranges::distance(destination);
  if (count != room) {
    throw std::invalid_argument(
        formatted("thrust_like::copy: the source has %zu elements and the destination %zu",
                  count_of(count), count_of(room)));
  }
  return verbs::copy_n(policy, std::ranges::begin(source), count, std::ranges::begin(destination));
}

template <policy Policy, any_range Source, class Output>
  requires(!any_range<Output>)
auto copy(const Policy& policy, Source&& source, Output&& out) {
  static_assert(
      !std::is_array_v<std::remove_reference_t<Source>> ||
          !std::is_convertible_v<Output,
                                 const std::remove_extent_t<std::remove_reference_t<Source>>*>,
      "an array and a pointer look like the two ends of a range: pass first, last and out");
  return verbs::copy(policy, std::ranges::begin(source), std::ranges::end(source),
                     std::forward<Output>(out));
}

template <policy Policy, any_view Source, any_view Destination>
void copy(const Policy& policy, const Source& source, const Destination& destination) {
  if constexpr (detail::require_copyable_views<Source, Destination>()) {
    const view_box box = detail::box_of(source, destination);
    const call_order order(policy, box.to ? 1 : 0, box.to, box.from);
    if (box.to == nullptr) return;
    detail::route_view<view_unit_t<Source, Destination>, view_unit_t<Destination, Source>,
                       compiles_kernels, default_runtime>(order, box);
  }
}

}  // namespace detail::verbs

/// `copy([policy,] first, last, out)` gives what `std::copy` gives, between any two systems, and
/// returns the end of the output. Contiguous ranges of one type may overlap. It follows earlier
/// work on the policy's stream and returns when the data has arrived. Throws `system_error`.
///
/// `copy([policy,] source, destination)` takes two ranges, and throws `std::invalid_argument`,
/// having written nothing, unless they are of one size. The destination may also be an iterator.
///
/// It also takes two `mdspan`s with any strides, each in any kind of memory, and returns nothing.
/// They may overlap. It throws `std::invalid_argument`, having written nothing, if their extents
/// differ or the destination's elements may alias.
THRUST_LIKE_DEFINE_VERB(copy);

/// `copy_n([policy,] first, count, out)` is `copy` for `count` elements.
THRUST_LIKE_DEFINE_VERB(copy_n);

}  // namespace THRUST_LIKE_NAMESPACE
