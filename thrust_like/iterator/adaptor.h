// The base of every iterator adaptor: all of an iterator but its dereference.
#pragma once

#include <thrust_like/traits/access.h>

#include <concepts>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class... Iterators>
using common_traversal_t = std::conditional_t<
    (random_access<Iterators> && ...), std::random_access_iterator_tag,
    std::conditional_t<(two_way<Iterators> && ...), std::bidirectional_iterator_tag,
                       std::conditional_t<(multi_pass<Iterators> && ...), std::forward_iterator_tag,
                                          std::input_iterator_tag>>>;

template <class... Parts>
THRUST_LIKE_DEVICE void prove_parts_run_on_device(type_list<Parts...> /*all*/);

template <class Function, class Argument>
THRUST_LIKE_DEVICE void prove_calls_on_device(
    Function* function = nullptr, std::remove_reference_t<Argument>* argument = nullptr) {
  static_assert(!std::is_pointer_v<Function>, "the device cannot call a function's host address");
  static_cast<void>((*function)(static_cast<Argument&&>(*argument)));
}

/// Never called: compiling it makes nvcc refuse an iterator with host-only parts, which adaptors'
/// own members let pass so that they can serve either side.
template <class Iterator>
THRUST_LIKE_DEVICE void prove_runs_on_device(Iterator* iterator) {
  if constexpr (library_adaptor<Iterator>) {
    Iterator::prove_runs_on_device();
  } else {
    static_cast<void>(*(*iterator += 1));
  }
  if constexpr (foreign_iterator<Iterator>) {
    using entry = foreign<Iterator>;
    detail::prove_parts_run_on_device(typename entry::parts());
    if constexpr (requires { typename entry::reader; }) {
      detail::prove_calls_on_device<typename entry::reader, typename entry::argument>();
    }
  }
}

template <class... Parts>
THRUST_LIKE_DEVICE void prove_parts_run_on_device(type_list<Parts...> /*all*/) {
  (detail::prove_runs_on_device(static_cast<Parts*>(nullptr)), ...);
}

/// `Derived` adds `value_type`, `reference` and `operator*`. `Position` is what moves: one of the
/// `Bases`, or anything else with an iterator's `++`, `--`, `+=`, `-` and `==`.
template <class Derived, class Position, class... Bases>
class adaptor {
  static constexpr bool jumps = (random_access<Bases> && ...);

 public:
  using difference_type = std::ptrdiff_t;
  using pointer = void;
  using system_tag = typename common_home<home_t<Bases>...>::type;
  using iterator_concept = common_traversal_t<Bases...>;
  using iterator_category = category_t<iterator_concept, system_tag>;
  using adapted_iterators = type_list<Bases...>;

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
    detail::prove_parts_run_on_device(adapted_iterators());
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
