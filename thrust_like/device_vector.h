// `device_vector`.
#pragma once

#include <thrust_like/container/compare.h>
#include <thrust_like/container/vector.h>
#include <thrust_like/memory/allocators.h>

namespace THRUST_LIKE_NAMESPACE {

/// A vector in the memory of the device that is current when it first allocates. Its iterators are
/// `device_ptr`s, and its references `device_reference`s.
template <class T, class Allocator = device_allocator<T>>
using device_vector = detail::vector<T, device_system_tag, Allocator>;

}  // namespace THRUST_LIKE_NAMESPACE
