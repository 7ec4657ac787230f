// What an iterator is: its system, how it moves, and the address behind it.
#pragma once

#include <thrust_like/detail/config.h>
#include <thrust_like/traits/element.h>
#include <thrust_like/traits/system_tags.h>

#include <concepts>
#include <cstddef>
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
  requires(!std::same_as<typename Iterator::system_tag, detail::untagged>)
struct iterator_system<Iterator> {
  using type =
      std::conditional_t<std::same_as<typename Iterator::system_tag, detail::universal_tag>,
                         device_system_tag, typename Iterator::system_tag>;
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

template <class Iterator>
concept bare = std::is_pointer_v<Iterator> || std::same_as<typename Iterator::system_tag, untagged>;

template <class Iterator>
concept universal = std::same_as<typename Iterator::system_tag, universal_tag>;

/// As `iterator_system_t`, but it tells bare pointers from the host, and universal ones from the
/// device.
template <class Iterator>
using home_t = std::conditional_t<
    bare<Iterator>, untagged,
    std::conditional_t<universal<Iterator>, universal_tag, iterator_system_t<Iterator>>>;

/// By the C++20 concept or by the category that older iterators declare.
template <class Iterator, class Category>
concept declares =
    std::derived_from<typename std::iterator_traits<Iterator>::iterator_category, Category>;

template <class Iterator>
concept multi_pass =
    std::forward_iterator<Iterator> || declares<Iterator, std::forward_iterator_tag>;

template <class Iterator>
concept two_way =
    std::bidirectional_iterator<Iterator> || declares<Iterator, std::bidirectional_iterator_tag>;

template <class Iterator>
concept random_access =
    std::random_access_iterator<Iterator> || declares<Iterator, std::random_access_iterator_tag>;

template <class Iterator>
struct output_value {
  using type = void;
};

template <class Iterator>
  requires requires { typename std::iter_value_t<Iterator>; }
struct output_value<Iterator> {
  using type = std::iter_value_t<Iterator>;
};

/// The type of the elements that an output holds, or `void` for one that only takes them.
template <class Iterator>
using output_value_t = typename output_value<Iterator>::type;

/// What a functor or a constructor is given. For device memory it is the value, never a proxy.
template <class Iterator>
using argument_t = std::conditional_t<on_device<Iterator>, const std::iter_value_t<Iterator>&,
                                      std::iter_reference_t<Iterator>>;

/// `position` moved on by `count`.
THRUST_LIKE_CALLS_EITHER_SIDE
template <class Iterator>
THRUST_LIKE_INLINE Iterator advanced(Iterator position, std::size_t count) {
  position += static_cast<std::iter_difference_t<Iterator>>(count);
  return position;
}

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

/// Assigning a `Source` to the elements of an `Output` range is a matter of storing bytes.
template <class Output, class Source>
concept overwrites_memory = contiguous<Output> && overwrites<element_t<Output>, Source>;

/// Assigning each element of an `Input` range to an `Output` range is one copy of bytes.
template <class Input, class Output>
concept copies_as_bytes = contiguous<Input> && contiguous<Output> &&
                          std::same_as<std::remove_const_t<element_t<Input>>, element_t<Output>> &&
                          byte_copyable<element_t<Output>>;

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
