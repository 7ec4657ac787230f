// What an element type allows.
#pragma once

#include <thrust_like/detail/config.h>

#include <type_traits>

namespace THRUST_LIKE_NAMESPACE {

/// True when copying the bytes of a `T` does what its copy constructor and assignment do.
/// Specialise it for a type of your own that the compiler cannot prove this of.
template <class T>
inline constexpr bool enable_byte_copy =
    std::is_trivially_copyable_v<T> && std::is_trivially_copy_assignable_v<T>;

namespace detail {

template <class T>
concept byte_copyable = !std::is_volatile_v<T> && enable_byte_copy<std::remove_const_t<T>>;

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
