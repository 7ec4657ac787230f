// `constant_iterator`.
#pragma once

#include <thrust_like/iterator/adaptor.h>
#include <thrust_like/iterator/boxed.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE {

/// Gives the same value at every index, in any system.
template <class T>
class constant_iterator : public detail::adaptor<constant_iterator<T>, std::ptrdiff_t> {
 public:
  using value_type = T;
  using reference = T;

  static constexpr detail::access_facts access{detail::assigns_in_parallel<T, T>::value};

  constant_iterator() = default;
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE explicit constant_iterator(const T& value, std::ptrdiff_t index = 0)
      : constant_iterator::adaptor(index), value_(value) {}

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE T operator*() const { return value(); }
  THRUST_LIKE_INLINE const T& value() const { return value_.get(); }

  THRUST_LIKE_DEVICE static void prove_runs_on_device(const T* value = nullptr) {
    static_cast<void>(T(*value));
  }

 private:
  mutable detail::boxed<T> value_;
};

namespace by_name_only {

THRUST_LIKE_CALLS_EITHER_SIDE
template <class T>
THRUST_LIKE_INLINE constant_iterator<T> make_constant_iterator(const T& value,
                                                               std::ptrdiff_t index = 0) {
  return constant_iterator<T>(value, index);
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE
