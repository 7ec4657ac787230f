// What an element type allows.
#pragma once

#include <thrust_like/detail/config.h>

#include <concepts>
#include <cstddef>
#include <cstring>
#include <new>
#include <tuple>
#include <type_traits>
#include <utility>

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's types, without the cost of their headers
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)

namespace THRUST_LIKE_NAMESPACE {

/// True when copying the bytes of a `T` does what its copy constructor and assignment do.
/// Specialise it for a type of your own that the compiler cannot prove this of.
template <class T>
inline constexpr bool enable_byte_copy =
    std::is_trivially_copyable_v<T> && std::is_trivially_copy_assignable_v<T>;

template <class First, class Second>
inline constexpr bool enable_byte_copy<std::pair<First, Second>> =
    enable_byte_copy<First> && enable_byte_copy<Second>;

template <class... Members>
inline constexpr bool enable_byte_copy<std::tuple<Members...>> = (enable_byte_copy<Members> && ...);

/// Specialise it as true for a random-access iterator, a functor or an element whose host code may
/// run on several threads at once, in any order.
template <class T>
inline constexpr bool enable_parallel = false;

namespace detail {

template <class T>
concept byte_copyable =
    std::is_object_v<T> && !std::is_volatile_v<T> && enable_byte_copy<std::remove_const_t<T>>;

template <class T>
concept built_in_scalar =
    std::is_scalar_v<T> || std::same_as<T, __half> || std::same_as<T, __nv_bfloat16>;

// NOLINTBEGIN(modernize-type-traits): tuple_size_v is an error, not false, for other types
template <class Left, class Right>
concept tuples_alike = std::tuple_size<Left>::value == std::tuple_size<Right>::value;
// NOLINTEND(modernize-type-traits)

/// Whether `Holds<left member, right member>::value` for each pair of members.
template <template <class, class> class Holds, class Left, class Right>
inline constexpr bool memberwise = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return (Holds<std::remove_cvref_t<std::tuple_element_t<Index, Left>>,
                std::tuple_element_t<Index, Right>>::value &&
          ...);
}(std::make_index_sequence<std::tuple_size_v<Left>>());

/// Has every assignment of `T` except those from another `T`.
template <class T>
struct other_assignments : T {
  using T::operator=;
  void operator=(const T&) = delete;
  void operator=(T&&) = delete;
};

template <class T, class Source>
struct overwrite_test;

/// Assigning a `Source` to a `T` makes a new value without regard to the old one, so it can be done
/// anywhere and the bytes moved. An `operator=` of its own for `Source` needs the live element.
template <class T, class Source>
concept overwrites = overwrite_test<T, Source>::value;

template <class T, class Source>
struct overwrite_test {
  static constexpr bool value = [] {
    using source = std::remove_cvref_t<Source>;
    if constexpr (!requires { requires byte_copyable<T> && std::is_assignable_v<T&, Source>; }) {
      return false;
    } else if constexpr (built_in_scalar<T> || std::same_as<T, source>) {
      return true;
    } else if constexpr (tuples_alike<T, source>) {
      return memberwise<detail::overwrite_test, T, source>;
    } else if constexpr (std::is_class_v<T> && !std::is_final_v<T>) {
      return !std::is_assignable_v<other_assignments<T>&, Source>;
    } else {
      return std::is_trivially_assignable_v<T&, Source>;
    }
  }();
};

/// Whether assigning a `Source` to a `T` runs none of the user's code.
template <class T, class Source>
struct assigns_by_itself {
  static constexpr bool value = [] {
    using source = std::remove_cvref_t<Source>;
    if constexpr ((built_in_scalar<T> && built_in_scalar<source>) ||
                  (std::same_as<T, source> && byte_copyable<T>)) {
      return true;
    } else if constexpr (tuples_alike<T, source>) {
      return memberwise<detail::assigns_by_itself, T, source>;
    } else {
      return false;
    }
  }();
};

/// Whether assigning a `Source` to a `T` may run on several threads: it is not the user's code, or
/// the user allows it.
template <class T, class Source>
struct assigns_in_parallel {
  static constexpr bool value = [] {
    using source = std::remove_cvref_t<Source>;
    if constexpr (assigns_by_itself<T, Source>::value || enable_parallel<T> ||
                  (built_in_scalar<T> && enable_parallel<source>)) {
      return true;
    } else if constexpr (tuples_alike<T, source>) {
      return memberwise<detail::assigns_in_parallel, T, source>;
    } else {
      return false;
    }
  }();
};

/// An assignment that is a copy of bytes although the compiler cannot tell. It may be host code, as
/// `std::pair`'s is, so the device copies the bytes instead.
template <class Target, class Source, class T = std::remove_reference_t<Target>>
concept assigns_as_bytes =
    std::is_lvalue_reference_v<Target> && std::same_as<T, std::remove_cvref_t<Source>> &&
    byte_copyable<T> && !std::is_trivially_assignable_v<Target, Source>;

template <class T>
THRUST_LIKE_INLINE void assign_bytes(T& target, const T& source) {
  void* to = &reinterpret_cast<char&>(target);
  const void* from = &reinterpret_cast<const char&>(source);
  if (to == from) return;
  std::memcpy(__builtin_assume_aligned(to, alignof(T)), __builtin_assume_aligned(from, alignof(T)),
              sizeof(T));
}

THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS
THRUST_LIKE_CALLS_EITHER_SIDE
template <class Target, class Source>
THRUST_LIKE_INLINE void assign_one(Target&& target, Source&& source) {
  if constexpr (assigns_as_bytes<Target, Source>) {
    detail::assign_bytes(target, source);
  } else {
    std::forward<Target>(target) = std::forward<Source>(source);
  }
}
THRUST_LIKE_END_CALLERS_CONVERSIONS

/// The `T` that assigning a value would leave in an element, made with no constructor.
template <class T>
class converted {
 public:
  template <class Source>
    requires overwrites<T, Source>
  explicit converted(std::in_place_t /*from*/, Source&& source) {
    detail::assign_one(get(), std::forward<Source>(source));
  }

  T& get() { return *std::launder(reinterpret_cast<T*>(room_)); }

 private:
  alignas(T) std::byte room_[sizeof(T)]{};
};

/// nvcc refuses any type whose members only run on the host. This catches the usual ones on the CPU
/// system too, and with a clearer message.
template <class T>
constexpr void require_device_element() {
  static_assert(
      !std::is_polymorphic_v<T> && !requires { typename T::allocator_type; },
      "a type that owns host memory or has virtual functions cannot be on the device");
}

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
