// `discard_iterator`.
#pragma once

#include <thrust_like/iterator/adaptor.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

struct discarded {
  template <class T>
  THRUST_LIKE_INLINE const discarded& operator=(const T& /*value*/) const {
    return *this;
  }
};

}  // namespace detail

/// Takes any value and keeps none, in any system. The parameter is there for Thrust's spelling.
template <class Unused = void>
class discard_iterator : public detail::adaptor<discard_iterator<Unused>, std::ptrdiff_t> {
 public:
  using value_type = detail::discarded;
  using reference = detail::discarded;

  THRUST_LIKE_INLINE explicit discard_iterator(std::ptrdiff_t index)
      : discard_iterator::adaptor(index) {}
  discard_iterator() = default;

  THRUST_LIKE_INLINE reference operator*() const { return {}; }
};

namespace by_name_only {

THRUST_LIKE_INLINE discard_iterator<> make_discard_iterator(std::ptrdiff_t index = 0) {
  return discard_iterator<>(index);
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE
