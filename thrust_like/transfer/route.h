// The compile-time half of choosing a route: what kind of copy two iterators call for.
#pragma once

#include <thrust_like/transfer/copy_bytes.h>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The device system that a call on these iterators uses: the first that one is tagged with.
template <class... Iterators>
struct device_system_of {
  using type = device_system_tag;
};

template <class First, class... Rest>
struct device_system_of<First, Rest...>
    : std::conditional_t<on_device<First>, iterator_system<First>, device_system_of<Rest...>> {};

template <class... Iterators>
using device_system_t = typename device_system_of<Iterators...>::type;

template <contiguous Iterator>
auto* bytes_at(const Iterator& position) {
  using byte = std::conditional_t<std::is_const_v<element_t<Iterator>>, const std::byte, std::byte>;
  return reinterpret_cast<byte*>(detail::raw_address(position));
}

/// Whether a copy has to treat `Iterator` as pointing into the device.
template <class Iterator, class Policy>
concept counts_as_device =
    on_device<Iterator> || (std::is_pointer_v<Iterator> && device_tag<typename Policy::system_tag>);

template <class Policy, class Input, class Output>
void require_host_ranges() {
  static_assert(
      !counts_as_device<Input, Policy> && !counts_as_device<Output, Policy>,
      "a copy to, from or on the device needs contiguous ranges of one byte-copyable type");
}

template <class Policy, class Input, class Output>
Output route_copy_n(stream_order order, Input first, std::size_t count, Output out) {
  using system = device_system_t<Input, Output>;
  if constexpr (copies_as_bytes<Input, Output>) {
    detail::copy_bytes<system, iterator_system_t<Output>, iterator_system_t<Input>>(
        order, detail::bytes_at(out), detail::bytes_at(first),
        detail::checked_bytes<element_t<Output>>("copy", count));
    return out + static_cast<std::iter_difference_t<Output>>(count);
  } else {
    detail::require_host_ranges<Policy, Input, Output>();
    return std::copy_n(first, count, out);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
