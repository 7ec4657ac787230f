// `reverse_iterator`.
#pragma once

#include <thrust_like/iterator/adaptor.h>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

template <class Iterator>
struct backward {
  Iterator after{};

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE void operator++() { --after; }
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE void operator--() { ++after; }
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE void operator+=(std::ptrdiff_t steps) { after -= steps; }
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE std::ptrdiff_t operator-(const backward& other) const {
    return other.after - after;
  }
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE bool operator==(const backward& other) const { return after == other.after; }
};

}  // namespace detail

/// As `std::reverse_iterator`, in the system of `Iterator`.
template <detail::two_way Iterator>
class reverse_iterator
    : public detail::adaptor<reverse_iterator<Iterator>, detail::backward<Iterator>, Iterator> {
 public:
  using value_type = std::iter_value_t<Iterator>;
  using reference = std::iter_reference_t<Iterator>;

  reverse_iterator() = default;
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE explicit reverse_iterator(Iterator after)
      : reverse_iterator::adaptor({std::move(after)}) {}

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <std::convertible_to<Iterator> Other>
  THRUST_LIKE_INLINE reverse_iterator(const reverse_iterator<Other>& other)
      : reverse_iterator::adaptor({other.base()}) {}

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE reference operator*() const {
    Iterator at = base();
    return *--at;
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE Iterator operator->() const {
    Iterator at = base();
    return --at;
  }

  THRUST_LIKE_INLINE const Iterator& base() const { return this->position_.after; }

  template <class Visit>
  void for_each_footprint(std::size_t count, Visit visit) const {
    detail::for_each_footprint_of_walk<detail::walk::backward>(base(), count, visit);
  }
};

namespace by_name_only {

THRUST_LIKE_CALLS_EITHER_SIDE
template <class Iterator>
THRUST_LIKE_INLINE reverse_iterator<Iterator> make_reverse_iterator(Iterator after) {
  return reverse_iterator<Iterator>(std::move(after));
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE
