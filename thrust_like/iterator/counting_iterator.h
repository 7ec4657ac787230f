// `counting_iterator`.
#pragma once

#include <thrust_like/iterator/adaptor.h>

#include <cstddef>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// The offset is kept apart so that a value does not depend on the steps that led to it, and a
/// range may be longer than `T` can count.
template <class T>
struct counter {
  T start{};
  std::ptrdiff_t offset = 0;

  THRUST_LIKE_INLINE void operator++() { ++offset; }
  THRUST_LIKE_INLINE void operator--() { --offset; }
  THRUST_LIKE_INLINE void operator+=(std::ptrdiff_t steps) { offset += steps; }
  THRUST_LIKE_INLINE bool operator==(const counter& other) const { return *this - other == 0; }

  THRUST_LIKE_INLINE std::ptrdiff_t operator-(const counter& other) const {
    using wide = std::conditional_t<std::is_integral_v<T>, std::size_t, T>;
    const auto apart = static_cast<wide>(start) - static_cast<wide>(other.start);
    return static_cast<std::ptrdiff_t>(apart) + (offset - other.offset);
  }

  THRUST_LIKE_INLINE T value() const {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(static_cast<std::size_t>(start) + static_cast<std::size_t>(offset));
    } else if constexpr (std::is_floating_point_v<T>) {
      return start + static_cast<T>(offset);
    } else {
      return start + offset;
    }
  }
};

}  // namespace detail

/// Gives `start`, `start + 1` and so on, in any system.
template <class T>
class counting_iterator : public detail::adaptor<counting_iterator<T>, detail::counter<T>> {
 public:
  using value_type = T;
  using reference = T;

  counting_iterator() = default;
  THRUST_LIKE_INLINE explicit counting_iterator(T start) : counting_iterator::adaptor({start}) {}

  THRUST_LIKE_INLINE T operator*() const { return this->position_.value(); }
  THRUST_LIKE_INLINE T base() const { return **this; }

  THRUST_LIKE_DEVICE static void prove_runs_on_device([[maybe_unused]] const T* start = nullptr) {
    if constexpr (std::is_class_v<T>) static_cast<void>(T(*start + std::ptrdiff_t{}));
  }
};

namespace by_name_only {

template <class T>
THRUST_LIKE_INLINE counting_iterator<T> make_counting_iterator(T start) {
  return counting_iterator<T>(start);
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE
