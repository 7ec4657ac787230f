// The tags that say in which system an iterator points.
#pragma once

#include <thrust_like/detail/config.h>

#include <concepts>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

struct device_tag_base {};

template <class Tag>
concept device_tag = std::derived_from<Tag, device_tag_base>;

}  // namespace detail

/// Holds the functions that have namesakes in Thrust, which calls its own unqualified.
/// Argument-dependent lookup does not follow a using-directive, so it never finds these.
namespace by_name_only {}
using namespace by_name_only;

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

/// How little a tag says about where its iterator may be used.
template <class Home>
inline constexpr int leeway = std::same_as<Home, any_system_tag>  ? 3
                              : std::same_as<Home, untagged>      ? 2
                              : std::same_as<Home, universal_tag> ? 1
                                                                  : 0;

/// The system of an adaptor over iterators with these homes: that of the strictest.
template <class... Homes>
struct common_home {
  using type = any_system_tag;
};

template <class Home, class... Rest>
struct common_home<Home, Rest...> {
  using rest = typename common_home<Rest...>::type;
  static_assert(std::same_as<Home, rest> || leeway<Home> != leeway<rest>,
                "an adaptor cannot mix host and device iterators: copy one range over first");
  using type = std::conditional_t<(leeway<Home> > leeway<rest>), rest, Home>;
};

}  // namespace detail

}  // namespace THRUST_LIKE_NAMESPACE
