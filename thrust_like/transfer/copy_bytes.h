// The run-time half of choosing a route: which way a copy of bytes goes, by where its ends are.
#pragma once

#include <thrust_like/traits/iterator.h>
#include <thrust_like/transfer/overlapping.h>
#include <thrust_like/transfer/pageable.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace THRUST_LIKE_NAMESPACE::detail {

/// A device tag is believed. Any other pointer is looked up, whatever it counts as.
template <class Tag, device_runtime Runtime>
pointer_facts facts_about(const void* address) {
  if constexpr (device_tag<Tag>) {
    return {memory_kind::device};
  } else {
    return Runtime::locate(address);
  }
}

template <device_tag System, class ToTag, class FromTag>
void copy_bytes(stream_order order, std::byte* to, const std::byte* from, std::size_t bytes) {
  using runtime = runtime_t<System>;
  while (bytes > 0) {
    const pointer_facts target = detail::facts_about<ToTag, runtime>(to);
    const pointer_facts source = detail::facts_about<FromTag, runtime>(from);

    if (target.on_host() && source.on_host()) {
      if (order.orders_host_work) stream_call<runtime>(order.blocking()).wait();
      std::memmove(to, from, bytes);
      return;
    }
    if (bytes_apart(to, from) < bytes) {
      return detail::move_overlapping<System>(order, to, from, bytes);
    }
    if (source.kind == memory_kind::pageable) {
      return detail::copy_pageable<direction::to_device, runtime>(order, to, from, bytes);
    }
    if (target.kind == memory_kind::pageable) {
      return detail::copy_pageable<direction::to_host, runtime>(order, to, from, bytes);
    }

    // One memcpy, unless the host range runs past the end of what is pinned.
    const pointer_facts& host = source.on_host() ? source : target;
    const std::size_t direct = host.on_host() ? std::min(bytes, host.extent) : bytes;
    stream_call<runtime>(order).copy(to, from, direct);
    to += direct;
    from += direct;
    bytes -= direct;
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
