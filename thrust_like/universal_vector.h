// `universal_vector` and `universal_host_pinned_vector`.
#pragma once

#include <thrust_like/container/compare.h>
#include <thrust_like/container/vector.h>
#include <thrust_like/memory/allocators.h>

namespace THRUST_LIKE_NAMESPACE {

/// A vector in managed memory. Verbs treat it as the device's, and host code has plain references
/// to its elements, which wait for nothing.
template <class T, class Allocator = universal_allocator<T>>
using universal_vector = detail::vector<T, detail::universal_tag, Allocator>;

/// The same in pinned host memory, which crosses the link with no staging.
template <class T>
using universal_host_pinned_vector = universal_vector<T, universal_host_pinned_allocator<T>>;

}  // namespace THRUST_LIKE_NAMESPACE
