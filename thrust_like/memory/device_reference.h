// A proxy for one element in device memory.
#pragma once

#include <thrust_like/memory/home.h>
#include <thrust_like/memory/snapshot.h>
#include <thrust_like/system/error.h>
#include <thrust_like/system/stream_call.h>
#include <thrust_like/traits/element.h>
#include <thrust_like/traits/foreign.h>

#include <cstddef>
#include <iosfwd>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

template <class T, class System>
class tagged_ptr;

template <class T>
inline constexpr bool is_tagged_reference = element_proxy<T>;

/// For code in a kernel: the element behind a `device_reference`, and anything else as it is.
template <class Reference>
THRUST_LIKE_INLINE decltype(auto) unproxied(Reference&& element) {
  if constexpr (is_tagged_reference<std::remove_cvref_t<Reference>>) {
    return *(&element).get();
  } else {
    return std::forward<Reference>(element);
  }
}

// In a class, since Clang does not let a device function name `std::declval`.
template <class Reference>
struct unproxied_result {
  using type = decltype(detail::unproxied(std::declval<Reference>()));
};

template <class Reference>
using unproxied_t = typename unproxied_result<Reference>::type;

template <class T, class Source>
struct assignment_kernel {
  T* target;
  const Source* source;

  template <class Group>
  THRUST_LIKE_DEVICE void operator()(Group group, std::size_t /*block*/) const {
    if (group.thread_index() == 0) *target = *source;
  }
};

// Applies a compound assignment to a copy of the element and writes the copy back.
#define THRUST_LIKE_COMPOUND_ASSIGNMENT(symbol)                                         \
  THRUST_LIKE_CALLS_EITHER_SIDE                                                         \
  template <class U>                                                                    \
  THRUST_LIKE_HOST_DEVICE const tagged_reference& operator symbol(const U& other) const \
    requires(!std::is_const_v<T>)                                                       \
  {                                                                                     \
    value_type value = *this;                                                           \
    value symbol other;                                                                 \
    return *this = value;                                                               \
  }

/// In a kernel it is a plain access. On the host each read or write is a blocking copy, on the
/// stream of its vector or else the default one, and may throw `system_error`.
template <class T, device_tag System>
class tagged_reference {
 public:
  using value_type = std::remove_cv_t<T>;
  using pointer = tagged_ptr<T, System>;
  using wrapped_reference_hint = void;  // makes Thrust hand its functors the element itself

  THRUST_LIKE_HOST_DEVICE explicit tagged_reference(pointer address) : address_(address.get()) {}
  tagged_reference(const tagged_reference&) = default;

  template <class U>
    requires std::is_same_v<const U, T>
  THRUST_LIKE_HOST_DEVICE tagged_reference(const tagged_reference<U, System>& other)
      : address_((&other).get()) {}

  THRUST_LIKE_HOST_DEVICE pointer operator&() const { return pointer(address_); }

  THRUST_LIKE_CALLS_EITHER_SIDE
  THRUST_LIKE_HOST_DEVICE operator value_type() const {
#ifdef __CUDA_ARCH__
    return *address_;
#else
    if (runtime::in_kernel()) return *address_;
    alignas(T) std::byte snapshot[sizeof(T)];
    transfer(address_, snapshot, address_);
    return *std::launder(reinterpret_cast<const T*>(snapshot));
#endif
  }

  THRUST_LIKE_CALLS_EITHER_SIDE
  template <class U = value_type>
    requires std::is_assignable_v<T&, unproxied_t<U>>
  THRUST_LIKE_HOST_DEVICE const tagged_reference& operator=(U&& value) const {
#ifdef __CUDA_ARCH__
    static_cast<void>(&assign_from_host<U>);  // nvcc builds only the kernels that this pass names
    detail::assign_one(*address_, detail::unproxied(std::forward<U>(value)));
#else
    if (runtime::in_kernel()) {
      detail::assign_one(*address_, detail::unproxied(std::forward<U>(value)));
    } else {
      assign_from_host<U>(address_, std::forward<U>(value));
    }
#endif
    return *this;
  }

  /// For what converts only as it is written, such as 0 to a pointer.
  THRUST_LIKE_HOST_DEVICE const tagged_reference& operator=(const value_type& value) const
    requires std::is_assignable_v<T&, const value_type&>
  {
    return operator= <const value_type&>(value);
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it reads the element, then writes it
  THRUST_LIKE_HOST_DEVICE const tagged_reference& operator=(const tagged_reference& other) const {
    return operator= <const tagged_reference&>(other);
  }

  THRUST_LIKE_COMPOUND_ASSIGNMENT(+=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(-=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(*=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(/=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(%=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(&=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(|=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(^=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(<<=)
  THRUST_LIKE_COMPOUND_ASSIGNMENT(>>=)

  THRUST_LIKE_HOST_DEVICE const tagged_reference& operator++() const {
    value_type value = *this;
    return *this = ++value;
  }

  THRUST_LIKE_HOST_DEVICE const tagged_reference& operator--() const {
    value_type value = *this;
    return *this = --value;
  }

  THRUST_LIKE_HOST_DEVICE value_type operator++(int) const {
    value_type value = *this;
    const value_type before = value++;
    *this = value;
    return before;
  }

  THRUST_LIKE_HOST_DEVICE value_type operator--(int) const {
    value_type value = *this;
    const value_type before = value--;
    *this = value;
    return before;
  }

  // NOLINTNEXTLINE(bugprone-exception-escape,performance-noexcept-swap): it copies to the device
  THRUST_LIKE_HOST_DEVICE friend void swap(tagged_reference left, tagged_reference right) {
    const value_type held = left;
    left = right;
    right = held;
  }

  template <class Char, class Traits>
    requires requires(std::basic_ostream<Char, Traits>& out, value_type value) { out << value; }
  friend std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                                      const tagged_reference& element) {
    // NOLINTNEXTLINE(bugprone-unintended-char-ostream-output): as the element itself prints
    return out << element.operator value_type();
  }

 private:
  using runtime = runtime_t<System>;

  static void transfer(const void* element, void* to, const void* from) {
    detail::as_call("device_reference",
                    [&] { stream_call<runtime>(order_at(element)).copy(to, from, sizeof(T)); });
  }

  template <class U>
  static void assign_from_host(T* address, U&& value) {
    using source = std::remove_cvref_t<unproxied_t<U>>;
    if constexpr (is_tagged_reference<std::remove_cvref_t<U>>) {
      assign_from_host(address, value.operator source());
    } else if constexpr (overwrites<T, U>) {
      converted<T> on_host(std::in_place, std::forward<U>(value));
      transfer(address, address, std::addressof(on_host.get()));
    } else {
      detail::as_call("device_reference", [&] {
        detail::with_device_snapshot<runtime>(
            detail::order_beside<runtime>(order_at(address), runtime::locate(address)), value,
            [&](const stream_call<runtime>& call, const source* snapshot) {
              call.launch(1, assignment_kernel<T, source>{address, snapshot});
            });
      });
    }
  }

  T* address_;
};

#undef THRUST_LIKE_COMPOUND_ASSIGNMENT

}  // namespace detail

template <class T>
using device_reference = detail::tagged_reference<T, device_system_tag>;

namespace by_name_only {

/// The plain reference behind a `device_reference`, for use in a kernel. Any other reference is
/// returned as it is.
template <detail::element_proxy Proxy>
THRUST_LIKE_HOST_DEVICE auto& raw_reference_cast(Proxy element) {
  return detail::unproxied(element);
}

template <class T>
  requires(!detail::element_proxy<T>)
THRUST_LIKE_HOST_DEVICE T& raw_reference_cast(T& element) {
  return element;
}

}  // namespace by_name_only
}  // namespace THRUST_LIKE_NAMESPACE
