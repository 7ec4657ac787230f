// A pointer that says which system it points into. It is also the iterator of every vector.
#pragma once

#include <thrust_like/memory/device_reference.h>
#include <thrust_like/traits/iterator.h>

#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <iterator>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

template <class T, class System>
struct reference_into {
  using type = std::add_lvalue_reference_t<T>;
};

template <class T, device_only_tag System>
  requires(!std::is_void_v<T>)
struct reference_into<T, System> {
  using type = tagged_reference<T, System>;
};

/// One of Thrust's pointers into `System`, that can stand for a `T*`.
template <class Other, class T, class System>
concept their_pointer_to =
    wrapped_pointer<Other> && foreign_iterator<Other> && std::derived_from<home_t<Other>, System> &&
    std::convertible_to<typename Other::raw_pointer, T*>;

template <class T, class System>
class tagged_ptr {
 public:
  using system_tag = System;
  using raw_pointer = T*;
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = std::conditional_t<device_only_tag<System>, tagged_ptr, T*>;
  using reference = typename reference_into<T, System>::type;
  using iterator_category = category_t<std::random_access_iterator_tag, System>;
  // The standard library may memcpy through a contiguous iterator.
  using iterator_concept =
      std::conditional_t<device_only_tag<System>, std::random_access_iterator_tag,
                         std::contiguous_iterator_tag>;
  template <class U>
  using rebind = tagged_ptr<U, System>;

  tagged_ptr() = default;
  THRUST_LIKE_INLINE constexpr tagged_ptr(std::nullptr_t) noexcept {}

  template <class U>
    requires std::convertible_to<U*, T*>
  THRUST_LIKE_INLINE constexpr explicit tagged_ptr(U* address) noexcept : address_(address) {}

  /// Converts as the plain pointers do: implicitly, or else as a `static_cast`. A universal
  /// pointer is also a device one.
  template <class U, std::derived_from<System> Other>
    requires requires(U* address) { static_cast<T*>(address); }
  THRUST_LIKE_INLINE constexpr explicit(!std::is_convertible_v<U*, T*>)
      tagged_ptr(const tagged_ptr<U, Other>& other) noexcept
      : address_(static_cast<T*>(other.get())) {}

  template <their_pointer_to<T, System> Other>
  THRUST_LIKE_INLINE tagged_ptr(const Other& other) noexcept : address_(other.get()) {}

  /// To `thrust::device_ptr`. Thrust's other pointers have a constructor that takes this one.
  template <thrust_device_ptr Other>
    requires std::derived_from<System, home_t<Other>> &&
             std::convertible_to<T*, typename Other::raw_pointer>
  THRUST_LIKE_INLINE operator Other() const noexcept {
    return Other(address_);
  }

  THRUST_LIKE_INLINE constexpr T* get() const noexcept { return address_; }
  THRUST_LIKE_INLINE constexpr T* operator->() const noexcept { return address_; }
  THRUST_LIKE_INLINE constexpr explicit operator bool() const noexcept { return address_; }

  THRUST_LIKE_INLINE constexpr reference operator*() const {
    if constexpr (device_only_tag<System>) {
      return reference(*this);
    } else {
      return *address_;
    }
  }

  THRUST_LIKE_INLINE constexpr reference operator[](difference_type index) const {
    return *(*this + index);
  }

  // Any integer, as for a plain pointer, so that a size draws no warning about its sign.
  template <std::convertible_to<difference_type> Offset>
  THRUST_LIKE_INLINE constexpr tagged_ptr& operator+=(Offset offset) {
    address_ += static_cast<difference_type>(offset);
    return *this;
  }

  template <std::convertible_to<difference_type> Offset>
  THRUST_LIKE_INLINE constexpr tagged_ptr& operator-=(Offset offset) {
    return *this += -static_cast<difference_type>(offset);
  }

  template <std::convertible_to<difference_type> Offset>
  THRUST_LIKE_INLINE friend constexpr tagged_ptr operator+(tagged_ptr at, Offset offset) {
    return at += offset;
  }

  THRUST_LIKE_INLINE friend constexpr tagged_ptr operator+(difference_type offset, tagged_ptr at) {
    return at += offset;
  }

  template <std::convertible_to<difference_type> Offset>
  THRUST_LIKE_INLINE friend constexpr tagged_ptr operator-(tagged_ptr at, Offset offset) {
    return at -= offset;
  }

  THRUST_LIKE_INLINE constexpr tagged_ptr& operator++() { return *this += 1; }
  THRUST_LIKE_INLINE constexpr tagged_ptr& operator--() { return *this -= 1; }
  THRUST_LIKE_INLINE constexpr tagged_ptr operator++(int) { return tagged_ptr(address_++); }
  THRUST_LIKE_INLINE constexpr tagged_ptr operator--(int) { return tagged_ptr(address_--); }

  THRUST_LIKE_INLINE friend constexpr difference_type operator-(tagged_ptr left, tagged_ptr right) {
    return left.address_ - right.address_;
  }

  // Spelled out because std::strong_ordering is not available in device code.
  THRUST_LIKE_INLINE friend constexpr bool operator==(tagged_ptr left, tagged_ptr right) {
    return left.address_ == right.address_;
  }
  THRUST_LIKE_INLINE friend constexpr bool operator<(tagged_ptr left, tagged_ptr right) {
    return left.address_ < right.address_;
  }
  THRUST_LIKE_INLINE friend constexpr bool operator>(tagged_ptr left, tagged_ptr right) {
    return right < left;
  }
  THRUST_LIKE_INLINE friend constexpr bool operator<=(tagged_ptr left, tagged_ptr right) {
    return !(right < left);
  }
  THRUST_LIKE_INLINE friend constexpr bool operator>=(tagged_ptr left, tagged_ptr right) {
    return !(left < right);
  }

  // Each converts to the other, so beside CCCL 3.5's own operators those above would be ambiguous.
  template <their_pointer_to<T, System> Other>
  THRUST_LIKE_INLINE friend bool operator==(tagged_ptr left, const Other& right) {
    return left.address_ == right.get();
  }
  template <their_pointer_to<T, System> Other>
  THRUST_LIKE_INLINE friend bool operator<(tagged_ptr left, const Other& right) {
    return left.address_ < right.get();
  }
  template <their_pointer_to<T, System> Other>
  THRUST_LIKE_INLINE friend bool operator>(tagged_ptr left, const Other& right) {
    return left.address_ > right.get();
  }
  template <their_pointer_to<T, System> Other>
  THRUST_LIKE_INLINE friend bool operator<=(tagged_ptr left, const Other& right) {
    return left.address_ <= right.get();
  }
  template <their_pointer_to<T, System> Other>
  THRUST_LIKE_INLINE friend bool operator>=(tagged_ptr left, const Other& right) {
    return left.address_ >= right.get();
  }

  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      tagged_ptr at) {
    return out << static_cast<const void*>(at.address_);
  }

 private:
  T* address_ = nullptr;
};

}  // namespace detail

/// A pointer to device memory. It owns nothing, and dereferences to a `device_reference`.
template <class T>
using device_ptr = detail::tagged_ptr<T, device_system_tag>;

/// A pointer to managed or pinned memory. It counts as the device's, and dereferences to a plain
/// reference on the host too.
template <class T>
using universal_ptr = detail::tagged_ptr<T, detail::universal_tag>;

namespace by_name_only {

template <class T>
THRUST_LIKE_INLINE constexpr device_ptr<T> device_pointer_cast(T* address) {
  return device_ptr<T>(address);
}

template <class T>
THRUST_LIKE_INLINE constexpr device_ptr<T> device_pointer_cast(device_ptr<T> address) {
  return address;
}

template <detail::thrust_device_ptr Pointer>
THRUST_LIKE_INLINE auto device_pointer_cast(Pointer address) {
  return by_name_only::device_pointer_cast(address.get());
}

/// The plain pointer behind a pointer, a `device_ptr` or any other contiguous iterator.
template <detail::contiguous Pointer>
THRUST_LIKE_INLINE constexpr auto raw_pointer_cast(Pointer address) {
  return detail::raw_address(address);
}

template <class Void>
  requires std::is_void_v<Void>
THRUST_LIKE_INLINE constexpr Void* raw_pointer_cast(Void* address) {
  return address;
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE

#ifdef THRUST_LIKE_SHARES_THRUSTS_DEVICE
THRUST_NAMESPACE_BEGIN

template <class T, ::thrust_like::detail::device_tag System>
THRUST_LIKE_INLINE device_ptr<T> device_pointer_cast(
    ::thrust_like::detail::tagged_ptr<T, System> address) {
  return device_ptr<T>(address.get());
}

THRUST_NAMESPACE_END
#endif
