// libcu++'s tuple and pair, which work in kernels, under Thrust's names.
#pragma once

#include <thrust_like/traits/element.h>

#include <cuda/std/tuple>
#include <cuda/std/utility>

namespace THRUST_LIKE_NAMESPACE {

using ::cuda::std::get;
using ::cuda::std::make_pair;
using ::cuda::std::make_tuple;
using ::cuda::std::pair;
using ::cuda::std::tie;
using ::cuda::std::tuple;

template <class First, class Second>
inline constexpr bool enable_byte_copy<pair<First, Second>> =
    enable_byte_copy<First> && enable_byte_copy<Second>;

template <class... Members>
inline constexpr bool enable_byte_copy<tuple<Members...>> = (enable_byte_copy<Members> && ...);

}  // namespace THRUST_LIKE_NAMESPACE
