// Size arithmetic that throws rather than wraps.
#pragma once

#include <thrust_like/detail/formatted.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace THRUST_LIKE_NAMESPACE::detail {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// The most elements of `T` whose ends can still be subtracted.
template <class T>
inline constexpr std::size_t max_count = PTRDIFF_MAX / sizeof(T);

[[noreturn]] inline void throw_too_long(const char* call, std::size_t count, std::size_t size) {
  throw std::length_error(
      formatted("thrust_like::%s: %zu elements of %zu bytes are more than an address space holds",
                call, count, size));
}

/// The bytes in `count` elements. Throws `std::length_error`, naming `call`, if they are too many.
template <class T>
std::size_t checked_bytes(const char* call, std::size_t count) {
  if (count > max_count<T>) detail::throw_too_long(call, count, sizeof(T));
  return count * sizeof(T);
}

THRUST_LIKE_INLINE constexpr std::size_t divide_up(std::size_t value, std::size_t unit) {
  return value / unit + (value % unit != 0 ? 1 : 0);
}

THRUST_LIKE_INLINE constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return divide_up(value, unit) * unit;
}

inline std::size_t bytes_apart(const void* left, const void* right) {
  const auto one = reinterpret_cast<std::uintptr_t>(left);
  const auto other = reinterpret_cast<std::uintptr_t>(right);
  return one < other ? other - one : one - other;
}

/// How many `T` fit in `bytes`, but at least one.
template <class T>
constexpr std::size_t elements_in(std::size_t bytes) {
  return bytes < sizeof(T) ? 1 : bytes / sizeof(T);
}

/// The first address at or after `address` that is a multiple of `alignment`.
inline std::byte* align_up(void* address, std::size_t alignment) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  return static_cast<std::byte*>(address) + (round_up(value, alignment) - value);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
