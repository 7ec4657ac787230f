// The base of every iterator adaptor: all of an iterator but its dereference.
#pragma once

#include <thrust_like/traits/access.h>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// How little a tag says about where its iterator may be used.
template <class Home>
inline constexpr int leeway = std::same_as<Home, any_system_tag>  ? 3
                              : std::same_as<Home, untagged>      ? 2
                              : std::same_as<Home, universal_tag> ? 1
                                                                  : 0;

/// The system of an adaptor over iterators with these homes: that of the strictest.
template <class... Homes>
struct common_home {
  using type = any_system_tag;
};

template <class Home, class... Rest>
struct common_home<Home, Rest...> {
  using rest = typename common_home<Rest...>::type;
  static_assert(std::same_as<Home, rest> || leeway<Home> != leeway<rest>,
                "an adaptor cannot mix host and device iterators: copy one range over first");
  using type = std::conditional_t<(leeway<Home> > leeway<rest>), rest, Home>;
};

template <class... Iterators>
using common_traversal_t = std::conditional_t<
    (random_access<Iterators> && ...), std::random_access_iterator_tag,
    std::conditional_t<(two_way<Iterators> && ...), std::bidirectional_iterator_tag,
                       std::conditional_t<(multi_pass<Iterators> && ...), std::forward_iterator_tag,
                                          std::input_iterator_tag>>>;

/// Never called: compiling it makes nvcc refuse an iterator with host-only parts, which adaptors'
/// own members let pass so that they can serve either side.
template <class Iterator>
THRUST_LIKE_DEVICE void prove_runs_on_device(Iterator* iterator) {
  if constexpr (library_adaptor<Iterator>) {
    Iterator::prove_runs_on_device();
  } else {
    static_cast<void>(*(*iterator += 1));
  }
}

/// `Derived` adds `value_type`, `reference` and `operator*`. `Position` is what moves: one of the
/// `Bases`, or anything else with an iterator's `++`, `--`, `+=`, `-` and `==`.
template <class Derived, class Position, class... Bases>
class adaptor {
  static constexpr bool jumps = (random_access<Bases> && ...);

 public:
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using iterator_category = common_traversal_t<Bases...>;
  using iterator_concept = iterator_category;
  using system_tag = typename common_home<home_t<Bases>...>::type;

  static constexpr access_facts access = (access_facts{} & ... & access_of<Bases>);

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE Derived& operator++() {
    ++position_;
    return self();
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE Derived& operator--()
    requires(two_way<Bases> && ...)
  {
    --position_;
    return self();
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE Derived operator++(int) {
    Derived before = self();
    ++*this;
    return before;
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE Derived operator--(int)
    requires(two_way<Bases> && ...)
  {
    Derived before = self();
    --*this;
    return before;
  }

  // Any integer, as for a plain pointer, so that a size draws no warning about its sign.
  THRUST_LIKE_CALLS_EITHER_SIDE
  template <std::convertible_to<difference_type> Offset>
    requires jumps
  THRUST_LIKE_INLINE Derived& operator+=(Offset offset) {
    position_ += static_cast<difference_type>(offset);
    return self();
  }

  template <std::convertible_to<difference_type> Offset>
    requires jumps
  THRUST_LIKE_INLINE Derived& operator-=(Offset offset) {
    return *this += -static_cast<difference_type>(offset);
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <std::convertible_to<difference_type> Offset>
    requires jumps
  THRUST_LIKE_INLINE Derived operator+(Offset offset) const {
    Derived moved = self();
    moved += offset;
    return moved;
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <std::convertible_to<difference_type> Offset>
    requires jumps
  THRUST_LIKE_INLINE Derived operator-(Offset offset) const {
    return *this + -static_cast<difference_type>(offset);
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <std::convertible_to<difference_type> Offset>
    requires jumps
  THRUST_LIKE_INLINE decltype(auto) operator[](Offset offset) const {
    return *(*this + offset);
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class Self = Derived>
    requires std::is_lvalue_reference_v<typename Self::reference>
  THRUST_LIKE_INLINE auto* operator->() const {
    return &*self();
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE friend Derived operator+(difference_type offset, const Derived& at)
    requires jumps
  {
    return at + offset;
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE friend difference_type operator-(const Derived& left, const Derived& right)
    requires jumps
  {
    return left.position_ - right.position_;
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE friend bool operator==(const Derived& left, const Derived& right) {
    return left.position_ == right.position_;
  }

  // clang-format off
  THRUST_LIKE_INLINE friend bool operator<(const Derived& a, const Derived& b) requires jumps { return a - b < 0; }
  THRUST_LIKE_INLINE friend bool operator>(const Derived& a, const Derived& b) requires jumps { return b < a; }
  THRUST_LIKE_INLINE friend bool operator<=(const Derived& a, const Derived& b) requires jumps { return !(b < a); }
  THRUST_LIKE_INLINE friend bool operator>=(const Derived& a, const Derived& b) requires jumps { return !(a < b); }
  // clang-format on

  // The rest is for the library's routes. An adaptor extends it where it adds memory or code.

  template <class Visit>
  void for_each_footprint(std::size_t count, Visit visit) const {
    detail::for_each_footprint(position_, count, visit);
  }

  THRUST_LIKE_DEVICE static void prove_runs_on_device() {
    (detail::prove_runs_on_device(static_cast<Bases*>(nullptr)), ...);
  }

 protected:
  Position position_{};

 private:
  friend Derived;

  adaptor() = default;
  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_INLINE explicit adaptor(Position position) : position_(std::move(position)) {}

  THRUST_LIKE_INLINE Derived& self() { return static_cast<Derived&>(*this); }
  THRUST_LIKE_INLINE const Derived& self() const { return static_cast<const Derived&>(*this); }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
