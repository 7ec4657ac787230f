// Turns the functions in `detail::verbs` into the public function objects.
#pragma once

#include <thrust_like/algorithm/thrust_policies.h>
#include <thrust_like/detail/count_of.h>
#include <thrust_like/system/error.h>
#include <thrust_like/system/policy.h>
#include <thrust_like/traits/iterator.h>

#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A verb is an object so that argument-dependent lookup never finds it: it would clash with
/// `std::copy` and capture calls inside other libraries. `Lookup` has the verb's `name`, its
/// `built_in` form, and the `overload` that a policy of the user's may bring.
template <class Lookup>
struct verb {
  template <policy Policy, class... Arguments>
  decltype(auto) operator()(const Policy& policy, Arguments&&... arguments) const {
    if constexpr (requires(Policy& own) {
                    Lookup::overload(own, std::forward<Arguments>(arguments)...);
                  }) {
      // As in Thrust, an overload may take by reference a policy that was passed as a temporary.
      return Lookup::overload(const_cast<Policy&>(policy), std::forward<Arguments>(arguments)...);
    } else {
      return detail::as_call(Lookup::name, [&]() -> decltype(auto) {
        return Lookup::built_in(policy, std::forward<Arguments>(arguments)...);
      });
    }
  }

  template <class First, class... Rest>
    requires(!policy<First>)
  decltype(auto) operator()(First&& first, Rest&&... rest) const {
    if constexpr (thrust_policy<std::remove_cvref_t<First>>) {
      return (*this)(detail::from_thrust(first), std::forward<Rest>(rest)...);
    } else {
      return (*this)(no_policy{}, std::forward<First>(first), std::forward<Rest>(rest)...);
    }
  }
};

template <class Lookup>
struct nodiscard_verb {
  template <class... Arguments>
  [[nodiscard]] decltype(auto) operator()(Arguments&&... arguments) const {
    return verb<Lookup>()(std::forward<Arguments>(arguments)...);
  }
};

template <class Range>
concept any_range = requires(Range& range) { std::ranges::begin(range); };

/// A range whose elements do not go with it: one that has a name, or a view such as a span.
template <class Range>
concept outlives_call = any_range<Range> && (std::is_lvalue_reference_v<Range> ||
                                             std::ranges::enable_borrowed_range<Range>);

/// A range whose length is known without a walk.
template <class Iterator, class Sentinel>
concept measurable = std::sized_sentinel_for<Sentinel, Iterator> ||
                     (std::same_as<Iterator, Sentinel> && random_access<Iterator>);

/// Walks the range if it has to. Throws `std::invalid_argument`, naming `call`, if the range ends
/// before it begins.
template <class Iterator, class Sentinel>
  requires measurable<Iterator, Sentinel> || multi_pass<Iterator>
std::size_t length_of(const char* call, const Iterator& first, const Sentinel& last) {
  std::ptrdiff_t length = 0;
  if constexpr (measurable<Iterator, Sentinel>) {
    length = static_cast<std::ptrdiff_t>(last - first);
  } else {
    for (Iterator at = first; at != last; ++at) ++length;
  }
  if (length >= 0) return static_cast<std::size_t>(length);
  throw std::invalid_argument(formatted("thrust_like::%s: the range ends before it begins", call));
}

}  // namespace THRUST_LIKE_NAMESPACE::detail

// Defines the object `function` for `detail::verbs::function`. The deleted declaration leaves
// argument-dependent lookup as the only way to an overload.
#define THRUST_LIKE_DEFINE_VERB_AS(kind, function)                             \
  namespace detail::lookup {                                                   \
  void function() = delete;                                                    \
  struct function##_lookup {                                                   \
    static constexpr const char* name = #function;                             \
    template <class... Arguments>                                              \
    static decltype(auto) built_in(Arguments&&... arguments) {                 \
      return verbs::function(std::forward<Arguments>(arguments)...);           \
    }                                                                          \
    template <class Policy, class... Arguments>                                \
      requires(!built_in_policy<Policy>)                                       \
    static auto overload(Policy& policy, Arguments&&... arguments)             \
        -> decltype(function(policy, std::forward<Arguments>(arguments)...)) { \
      return function(policy, std::forward<Arguments>(arguments)...);          \
    }                                                                          \
  };                                                                           \
  }                                                                            \
  inline constexpr detail::kind<detail::lookup::function##_lookup> function

#define THRUST_LIKE_DEFINE_VERB(function) THRUST_LIKE_DEFINE_VERB_AS(verb, function)
#define THRUST_LIKE_DEFINE_NODISCARD_VERB(function) \
  THRUST_LIKE_DEFINE_VERB_AS(nodiscard_verb, function)
