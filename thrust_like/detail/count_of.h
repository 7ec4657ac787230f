// How the `_n` verbs read a count, on either side.
#pragma once

#include <thrust_like/detail/config.h>

#include <concepts>
#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A negative one is zero.
THRUST_LIKE_CALLS_EITHER_SIDE
template <std::convertible_to<std::size_t> Size>
THRUST_LIKE_INLINE std::size_t count_of(Size count) {
  return count > 0 ? static_cast<std::size_t>(count) : 0;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
