// The run-time half of choosing a route: which way a copy of bytes goes, by where its ends are.
#pragma once

#include <thrust_like/transfer/device_bytes.h>
#include <thrust_like/transfer/on_host.h>
#include <thrust_like/transfer/pageable.h>

#include <algorithm>
#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The ends whose tags say that they are device memory. They are believed, and any other pointer is
/// looked up, whatever it counts as.
struct tagged_ends {
  bool target = false;
  bool source = false;
};

template <device_runtime Runtime>
void copy_bytes(stream_order order, std::byte* to, const std::byte* from, std::size_t bytes,
                tagged_ends on_device = {}) {
  const auto facts_about = [](const void* address, bool believed) {
    return believed ? pointer_facts{memory_kind::device} : Runtime::locate(address);
  };
  const auto on_host = [&] { return host_move(to, from, bytes); };
  while (bytes > 0) {
    const pointer_facts target = facts_about(to, on_device.target);
    const pointer_facts source = facts_about(from, on_device.source);
    if (target.on_host() && source.on_host()) {
      if (!target.pinned_for(bytes) || !source.pinned_for(bytes) ||
          !detail::left_to_device<Runtime>(order)) {
        return detail::run_in_order<Runtime>(order, on_host());
      }
      // The driver's copy within the host makes its caller wait, unless it is part of a graph.
      const bool direct = bytes_apart(to, from) >= bytes && detail::being_captured<Runtime>(order);
      return detail::move_in_steps<Runtime>(order, to, from, bytes, !direct);
    }
    if (order.waits && detail::done_in_devices_place<Runtime>(order, on_host)) return;
    if (bytes_apart(to, from) < bytes) {
      return detail::move_overlapping<Runtime>(order, to, from, bytes);
    }
    if (source.kind == memory_kind::pageable) {
      return detail::copy_pageable<Runtime>(order, direction::to_device, to, from, bytes);
    }
    if (target.kind == memory_kind::pageable) {
      return detail::copy_pageable<Runtime>(order, direction::to_host, to, from, bytes);
    }
    if (!target.on_host() && !source.on_host()) {
      return detail::copy_device_bytes<Runtime>(order, to, from, bytes);
    }

    // One memcpy, unless the host range runs past the end of what is pinned.
    const trace_range traced(source.on_host() ? "pinned upload" : "pinned download");
    const std::size_t direct = std::min(bytes, source.on_host() ? source.extent : target.extent);
    if (direct < bytes && detail::being_captured<Runtime>(order)) detail::refuse_capture<Runtime>();
    stream_call<Runtime>(order).copy(to, from, direct);
    to += direct;
    from += direct;
    bytes -= direct;
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
