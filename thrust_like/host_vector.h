// `host_vector`.
#pragma once

#include <thrust_like/container/compare.h>
#include <thrust_like/container/vector.h>

#include <memory>

namespace THRUST_LIKE_NAMESPACE {

/// A vector in host memory that can be made from a `device_vector` or a `std::vector`.
template <class T, class Allocator = std::allocator<T>>
using host_vector = detail::vector<T, host_system_tag, Allocator>;

}  // namespace THRUST_LIKE_NAMESPACE
