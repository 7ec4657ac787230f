// Work on the host alone: done at once, or in a stream's order.
#pragma once

#include <thrust_like/transfer/lane_turn.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <new>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

// Less than this is likely to be in the caller's own cache, where it is fastest left to the caller.
inline constexpr std::size_t min_shared_host_bytes = 2 * mib;
inline constexpr std::size_t host_grain_bytes = 128 * kib;

inline bool worth_sharing(std::size_t bytes) {
  try {
    return bytes >= min_shared_host_bytes && transfer_limits::workers() > 0;
  } catch (const std::bad_alloc&) {
    return false;  // the first count of the cores takes memory, which the work itself does not
  }
}

/// `body(first, count)` does a run of the elements. With `run_on::caller`, runs go in order.
template <class Body>
struct host_work {
  transfer_shape shape;
  Body body;

  std::size_t grain() const {
    return std::max<std::size_t>(host_grain_bytes / shape.element_bytes, 1);
  }

  run_on threads() const { return worth_sharing(shape.bytes()) ? shape.threads : run_on::caller; }

  void run_now() const {
    if (threads() == run_on::caller) return body(0, shape.count);
    detail::parallel_for(shape.count, grain(), body);
  }
};

template <class Body>
host_work(transfer_shape, Body) -> host_work<Body>;

/// Whether the device should do work on pinned memory in the host's place, because the call may
/// not wait and has no future to see the host's part through, or because a graph has to replay it.
template <device_runtime Runtime>
bool left_to_device(stream_order order) {
  return !order.waits && order.orders_host_work &&
         (order.record == nullptr || detail::being_captured<Runtime>(order));
}

/// If the call is asynchronous, the body outlives it.
template <device_runtime Runtime, class Body>
void run_in_order(stream_order order, const host_work<Body>& work) {
  const trace_range traced("on the host");
  if (order.orders_host_work && work.shape.bytes() < min_shared_host_bytes &&
      detail::may_begin_now<Runtime>(order)) {
    order.record->begun = true;
    return work.run_now();
  }
  if (const auto lane =
          take_turn(order.orders_host_work ? order : order.blocking(), work.shape, 0)) {
    const auto piece = [work](std::size_t index) {
      const std::size_t first = index * work.grain();
      work.body(first, std::min(work.grain(), work.shape.count - first));
    };
    const stream_call<Runtime> call(order);
    return lane->queue_host_work(
        {piece, divide_up(work.shape.count, work.grain()), 0, work.threads()});
  }
  detail::begin_host_work<Runtime>(order);
  work.run_now();
}

/// Does work on device memory with the host's threads, and says so, on a system where the two are
/// one. Whoever sets the number of workers gets the routes of a GPU, so as to test them.
template <device_runtime Runtime, std::invocable MakeWork>
bool done_in_devices_place(stream_order order, const MakeWork& make_work) {
  if constexpr (!Runtime::stages_pageable_memory) {
    if (!transfer_limits::workers_chosen()) {
      order.orders_host_work = true;
      detail::run_in_order<Runtime>(order, make_work());
      return true;
    }
  }
  return false;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
