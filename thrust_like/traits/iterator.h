// What an iterator is: its system, whether it is contiguous, and the address behind it.
#pragma once

#include <thrust_like/detail/config.h>
#include <thrust_like/traits/element.h>
#include <thrust_like/traits/system_tags.h>

#include <concepts>
#include <iterator>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

/// The tag of the system that `Iterator` points into: its nested `system_tag`, else the host.
template <class Iterator>
struct iterator_system {
  using type = host_system_tag;
};

template <class Iterator>
  requires requires { typename Iterator::system_tag; }
struct iterator_system<Iterator> {
  using type = typename Iterator::system_tag;
};

template <class Iterator>
using iterator_system_t = typename iterator_system<Iterator>::type;

namespace detail {

/// A pointer in a wrapper, such as `device_ptr`.
template <class Iterator>
concept wrapped_pointer = requires(const Iterator& wrapper) {
  { wrapper.get() } -> std::same_as<typename Iterator::raw_pointer>;
};

}  // namespace detail

/// True when the elements of an `Iterator` range are adjacent in memory. Specialise it for an
/// iterator of your own whose `operator->` gives the element's address.
template <class Iterator>
inline constexpr bool enable_contiguous =
    detail::wrapped_pointer<Iterator> || std::contiguous_iterator<Iterator>;

namespace detail {

template <class Iterator>
concept contiguous = enable_contiguous<Iterator>;

template <class Iterator>
concept on_device = device_tag<iterator_system_t<Iterator>>;

/// The address that `position` refers to. It dereferences nothing, so it suits an end too.
THRUST_LIKE_CALLS_EITHER_SIDE
template <contiguous Iterator>
THRUST_LIKE_INLINE constexpr auto raw_address(const Iterator& position) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return position;
  } else if constexpr (wrapped_pointer<Iterator>) {
    return position.get();
  } else {
    return position.operator->();
  }
}

/// The type in memory behind a contiguous iterator, with its qualifiers.
template <contiguous Iterator>
using element_t = std::remove_pointer_t<decltype(detail::raw_address(std::declval<Iterator>()))>;

/// Assigning each element of an `Input` range to an `Output` range is one copy of bytes.
template <class Input, class Output>
concept copies_as_bytes = contiguous<Input> && contiguous<Output> &&
                          std::same_as<std::remove_const_t<element_t<Input>>, element_t<Output>> &&
                          byte_copyable<element_t<Output>>;

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
