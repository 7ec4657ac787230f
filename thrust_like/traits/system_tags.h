// The tags that say in which system an iterator points.
#pragma once

#include <thrust_like/detail/config.h>

#include <concepts>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

struct device_tag_base {};

template <class Tag>
concept device_tag = std::derived_from<Tag, device_tag_base>;

}  // namespace detail

/// Marks memory that host code dereferences.
struct host_system_tag {};

namespace detail {

/// Marks bare pointers and adaptors over them, which count as device under a device policy.
struct untagged : host_system_tag {};

}  // namespace detail

/// Marks an iterator that touches no memory, and so works in every system.
struct any_system_tag {};

/// Marks the memory of the device system: CUDA, or the CPU system under `THRUST_LIKE_CPU_DEVICE`.
struct device_system_tag : detail::device_tag_base {};

namespace detail {

/// Marks managed or pinned memory: it counts as the device's, and host code dereferences it too.
struct universal_tag : device_system_tag {};

/// The tag of memory that only the device reaches.
template <class Tag>
concept device_only_tag = device_tag<Tag> && !std::same_as<Tag, universal_tag>;

}  // namespace detail

}  // namespace THRUST_LIKE_NAMESPACE
