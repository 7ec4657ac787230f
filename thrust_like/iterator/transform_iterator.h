// `transform_iterator`.
#pragma once

#include <thrust_like/iterator/adaptor.h>
#include <thrust_like/iterator/boxed.h>

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

/// The functor's result. It is by value if it might refer to a temporary: to an argument that is
/// one, or to the functor's own state, of which each iterator has a copy.
template <class Function, class Iterator,
          class Result = decltype(std::declval<Function&>()(std::declval<argument_t<Iterator>>()))>
using transformed_t = std::conditional_t<
    !on_device<Iterator> && std::is_reference_v<std::iter_reference_t<Iterator>> &&
        (std::is_empty_v<Function> || !std::is_const_v<std::remove_reference_t<Result>>),
    Result, std::remove_cvref_t<Result>>;

}  // namespace detail

/// Gives `function(*iterator)`, in the system of `Iterator`.
template <class Function, class Iterator,
          class Reference = detail::transformed_t<Function, Iterator>,
          class Value = std::remove_cvref_t<Reference>>
class transform_iterator
    : public detail::adaptor<transform_iterator<Function, Iterator, Reference, Value>, Iterator,
                             Iterator> {
  using argument = detail::argument_t<Iterator>;

 public:
  using value_type = Value;
  using reference = Reference;

  static constexpr detail::access_facts access =
      detail::access_of<Iterator> &
      detail::access_facts{enable_parallel<Function>, enable_parallel<Function>, true};

  transform_iterator() = default;
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE explicit transform_iterator(Iterator iterator, const Function& function = {})
      : transform_iterator::adaptor(std::move(iterator)), function_(function) {}

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE reference operator*() const {
    argument&& element = *this->position_;
    return function_.get()(std::forward<argument>(element));
  }

  THRUST_LIKE_INLINE const Iterator& base() const { return this->position_; }
  THRUST_LIKE_INLINE const Function& functor() const { return function_.get(); }

  THRUST_LIKE_DEVICE static void prove_runs_on_device() {
    transform_iterator::adaptor::prove_runs_on_device();
    detail::prove_calls_on_device<Function, argument>();
  }

 private:
  mutable detail::boxed<Function> function_;
};

namespace by_name_only {

THRUST_LIKE_CALLS_EITHER_SIDE
template <class Iterator, class Function>
THRUST_LIKE_INLINE auto make_transform_iterator(Iterator iterator, Function function) {
  return transform_iterator<Function, Iterator>(std::move(iterator), function);
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE
