// `zip_iterator`.
#pragma once

#include <thrust_like/iterator/adaptor.h>
#include <thrust_like/iterator/zip_reference.h>

#include <cstddef>
#include <iterator>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

template <class Indices, class... Iterators>
struct lockstep;

/// Iterators that move together. The first one speaks for all in comparisons.
template <std::size_t... Index, class... Iterators>
struct lockstep<std::index_sequence<Index...>, Iterators...> {
  tuple<Iterators...> all{};

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE void operator++() { (++get<Index>(all), ...); }
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE void operator--() { (--get<Index>(all), ...); }
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE void operator+=(std::ptrdiff_t steps) { ((get<Index>(all) += steps), ...); }
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE std::ptrdiff_t operator-(const lockstep& other) const {
    return get<0>(all) - get<0>(other.all);
  }
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE bool operator==(const lockstep& other) const {
    return get<0>(all) == get<0>(other.all);
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE zip_reference<std::iter_reference_t<Iterators>...> elements() const {
    return zip_reference<std::iter_reference_t<Iterators>...>(*get<Index>(all)...);
  }

  template <class Visit>
  void for_each_footprint(std::size_t count, Visit visit) const {
    (detail::for_each_footprint(get<Index>(all), count, visit), ...);
  }
};

}  // namespace detail

template <class IteratorTuple>
class zip_iterator;

/// Gives a tuple of the elements of several ranges, which must be in one system.
template <class... Iterators>
class zip_iterator<tuple<Iterators...>>
    : public detail::adaptor<zip_iterator<tuple<Iterators...>>,
                             detail::lockstep<std::index_sequence_for<Iterators...>, Iterators...>,
                             Iterators...> {
 public:
  using value_type = tuple<std::iter_value_t<Iterators>...>;
  using reference = detail::zip_reference<std::iter_reference_t<Iterators>...>;

  zip_iterator() = default;
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE zip_iterator(tuple<Iterators...> iterators)
      : zip_iterator::adaptor({std::move(iterators)}) {}

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE explicit zip_iterator(Iterators... iterators)
      : zip_iterator(tuple<Iterators...>(std::move(iterators)...)) {}

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE reference operator*() const { return this->position_.elements(); }
  THRUST_LIKE_INLINE const tuple<Iterators...>& get_iterator_tuple() const {
    return this->position_.all;
  }

  template <class Visit>
  void for_each_footprint(std::size_t count, Visit visit) const {
    this->position_.for_each_footprint(count, visit);
  }
};

template <class... Iterators>
zip_iterator(tuple<Iterators...>) -> zip_iterator<tuple<Iterators...>>;

template <class... Iterators>
zip_iterator(Iterators...) -> zip_iterator<tuple<Iterators...>>;

namespace by_name_only {

THRUST_LIKE_CALLS_EITHER_SIDE
template <class... Iterators>
THRUST_LIKE_INLINE zip_iterator<tuple<Iterators...>> make_zip_iterator(
    tuple<Iterators...> iterators) {
  return iterators;
}

THRUST_LIKE_CALLS_EITHER_SIDE
template <class... Iterators>
THRUST_LIKE_INLINE zip_iterator<tuple<Iterators...>> make_zip_iterator(Iterators... iterators) {
  return tuple<Iterators...>(std::move(iterators)...);
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE
