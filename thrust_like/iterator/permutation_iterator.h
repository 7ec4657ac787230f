// `permutation_iterator`.
#pragma once

#include <thrust_like/iterator/adaptor.h>

#include <cstddef>
#include <iterator>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

/// Gives `elements[*indices]`. Where an output's indices repeat, the host leaves the last value
/// written, and the device any one of them.
template <detail::random_access Elements, class Indices>
class permutation_iterator
    : public detail::adaptor<permutation_iterator<Elements, Indices>, Indices, Elements, Indices> {
 public:
  using value_type = std::iter_value_t<Elements>;
  using reference = std::iter_reference_t<Elements>;

  static constexpr detail::access_facts access =
      permutation_iterator::adaptor::access & detail::access_facts{.parallel_writes = false};

  permutation_iterator() = default;
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE permutation_iterator(Elements elements, Indices indices)
      : permutation_iterator::adaptor(std::move(indices)), elements_(std::move(elements)) {}

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE reference operator*() const {
    const std::iter_value_t<Indices> index = *this->position_;
    return *(elements_ + static_cast<std::iter_difference_t<Elements>>(index));
  }

  THRUST_LIKE_INLINE const Indices& base() const { return this->position_; }

  template <class Visit>
  void for_each_footprint(std::size_t count, Visit visit) const {
    detail::for_each_footprint(base(), count, visit);
    detail::for_each_footprint_of_walk<detail::walk::anywhere>(elements_, count, visit);
  }

 private:
  Elements elements_{};
};

namespace by_name_only {

THRUST_LIKE_CALLS_EITHER_SIDE
template <class Elements, class Indices>
THRUST_LIKE_INLINE auto make_permutation_iterator(Elements elements, Indices indices) {
  return permutation_iterator<Elements, Indices>(std::move(elements), std::move(indices));
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE
