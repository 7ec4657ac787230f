// What a `zip_iterator` dereferences to: a tuple of references that assigns through them.
#pragma once

#include <thrust_like/traits/foreign.h>
#include <thrust_like/traits/tuple.h>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS

namespace THRUST_LIKE_NAMESPACE::detail {

template <class... References>
class zip_reference;

}  // namespace THRUST_LIKE_NAMESPACE::detail

// NOLINTBEGIN(bugprone-std-namespace-modification): for a type of our own
template <class... References>
struct std::tuple_size<thrust_like::detail::zip_reference<References...>>
    : std::integral_constant<std::size_t, sizeof...(References)> {};

template <std::size_t Index, class... References>
struct std::tuple_element<Index, thrust_like::detail::zip_reference<References...>>
    : std::tuple_element<Index, std::tuple<References...>> {};

namespace cuda::std {

template <class... References>
struct tuple_size<::thrust_like::detail::zip_reference<References...>>
    : tuple_size<tuple<References...>> {};

template <::std::size_t Index, class... References>
struct tuple_element<Index, ::thrust_like::detail::zip_reference<References...>>
    : tuple_element<Index, tuple<References...>> {};

}  // namespace cuda::std
// NOLINTEND(bugprone-std-namespace-modification)

namespace THRUST_LIKE_NAMESPACE::detail {

/// A reference to the element behind a proxy, which only a kernel may use.
template <class Value, class Proxy>
concept reference_behind =
    element_proxy<Proxy> && std::is_lvalue_reference_v<Value> &&
    std::is_convertible_v<typename Proxy::pointer::raw_pointer, std::remove_reference_t<Value>*>;

template <class... References>
class zip_reference : public tuple<References...> {
  using indices = std::index_sequence_for<References...>;

 public:
  using zipped_indices = indices;

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE explicit zip_reference(References... members)
      : tuple<References...>(std::forward<References>(members)...) {}
  zip_reference(const zip_reference&) = default;

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class... Values>
    requires(sizeof...(Values) == sizeof...(References) &&
             (std::is_convertible_v<const References&, Values> && ...) &&
             !(reference_behind<Values, References> || ...))
  THRUST_LIKE_INLINE operator tuple<Values...>() const {
    return as<Values...>(indices());
  }

  /// For a functor in one of Thrust's algorithms that takes a tuple of plain references.
  template <class... Values>
    requires(sizeof...(Values) == sizeof...(References) &&
             (reference_behind<Values, References> || ...))
  THRUST_LIKE_DEVICE operator tuple<Values...>() const {
    return as<Values...>(indices());
  }

  /// From any tuple or pair of as many members.
  template <class Source>
    requires tuples_alike<Source, std::tuple<References...>>
  THRUST_LIKE_INLINE const zip_reference& operator=(const Source& source) const {
    assign(source, indices());
    return *this;
  }

  /// From a proxy for one.
  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class Proxy>
    requires tuples_alike<typename Proxy::value_type, std::tuple<References...>>
  THRUST_LIKE_INLINE const zip_reference& operator=(const Proxy& proxy) const {
    return *this = implicitly<typename Proxy::value_type>(proxy);
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): each member is assigned to itself
  THRUST_LIKE_INLINE const zip_reference& operator=(const zip_reference& source) const {
    assign(source, indices());
    return *this;
  }

  // NOLINTNEXTLINE(bugprone-exception-escape,performance-noexcept-swap): a member's may throw
  THRUST_LIKE_INLINE friend void swap(zip_reference left, zip_reference right) {
    left.swap_members(right, indices());
  }

 private:
  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class... Values, std::size_t... Index>
  THRUST_LIKE_INLINE tuple<Values...> as(std::index_sequence<Index...> /*all*/) const {
    return tuple<Values...>(implicitly<Values>(get<Index>(*this))...);
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class Value, class Member>
  THRUST_LIKE_INLINE static Value implicitly(Member& member) {
    if constexpr (reference_behind<Value, std::remove_const_t<Member>>) {
      return *(&member).get();
    } else {
      return member;
    }
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class Source, std::size_t... Index>
  THRUST_LIKE_INLINE void assign(const Source& source,
                                 std::index_sequence<Index...> /*all*/) const {
    (detail::assign_one(static_cast<References>(get<Index>(*this)), get<Index>(source)), ...);
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <std::size_t... Index>
  THRUST_LIKE_INLINE void swap_members(zip_reference other,
                                       std::index_sequence<Index...> /*all*/) const {
    using ::cuda::std::swap;
    (swap(static_cast<References>(get<Index>(*this)), static_cast<References>(get<Index>(other))),
     ...);
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail

THRUST_LIKE_END_CALLERS_CONVERSIONS
