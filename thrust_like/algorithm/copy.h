// The copy verbs.
#pragma once

#include <thrust_like/algorithm/verb.h>
#include <thrust_like/transfer/route.h>

#include <algorithm>
#include <iterator>

namespace THRUST_LIKE_NAMESPACE {

namespace detail::verbs {

template <policy Policy, class Input, class Size, class Output>
Output copy_n(const Policy& policy, Input first, Size count, Output out) {
  return detail::route_copy_n<Policy>(detail::order_of(policy), first, detail::count_of(count),
                                      out);
}

template <policy Policy, class Input, class Output>
Output copy(const Policy& policy, Input first, Input last, Output out) {
  if constexpr (std::sized_sentinel_for<Input, Input>) {
    return verbs::copy_n(policy, first, detail::length_of("copy", first, last), out);
  } else {
    detail::require_host_ranges<Policy, Input, Output>();
    return std::copy(first, last, out);
  }
}

}  // namespace detail::verbs

/// `copy([policy,] first, last, out)` gives what `std::copy` gives, between any two systems, and
/// returns the end of the output. Contiguous ranges of one type may overlap. It follows earlier
/// work on the policy's stream and returns when the data has arrived. Throws `system_error`.
THRUST_LIKE_DEFINE_VERB(copy);

/// `copy_n([policy,] first, count, out)` is `copy` for `count` elements.
THRUST_LIKE_DEFINE_VERB(copy_n);

}  // namespace THRUST_LIKE_NAMESPACE
