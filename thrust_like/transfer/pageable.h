// Copies of bytes between pageable memory and the device.
#pragma once

#include <thrust_like/transfer/lane_turn.h>
#include <thrust_like/transfer/on_host.h>
#include <thrust_like/transfer/payoff.h>
#include <thrust_like/transfer/pipeline.h>
#include <thrust_like/transfer/ring_tuning.h>

#include <cstddef>
#include <cstring>
#include <mutex>

namespace THRUST_LIKE_NAMESPACE::detail {

template <device_runtime Runtime>
stages byte_stages(const stream_call<Runtime>& call, const ring_view& ring, direction way,
                   std::byte* to, const std::byte* from, std::size_t bytes) {
  const bool upload = way == direction::to_device;
  const auto on_host = [=, ring_bytes = ring.bytes()](staged_range piece) {
    if (upload) {
      const auto write = [&](bool uncached) {
        if (uncached) return uncached_copy(piece.staged, from + piece.first, piece.count);
        std::memcpy(piece.staged, from + piece.first, piece.count);
      };
      return detail::write_piece(piece.staged, piece.count, bytes, run_on::any_thread, write);
    }
    fault_in_ahead(to, bytes, piece.first, piece.count);
    uncached_copy(to + piece.first, piece.staged, piece.count);
    vacate_piece(piece.staged, piece.count, ring_bytes);
  };
  const auto on_device = [=, &call](staged_range chunk) {
    upload ? call.queue_copy(to + chunk.first, chunk.staged, chunk.count)
           : call.queue_copy(chunk.staged, from + chunk.first, chunk.count);
  };
  return {on_host, on_device};
}

// The driver writes an upload of up to this size into its queue of commands, and so does not make
// its caller wait. From half as much on, that is slower than a slab.
inline constexpr std::size_t max_inline_upload_bytes = 64 * kib;

/// A stalled stream keeps a short copy's slab, so only one at a time gets one. It is only tried.
THRUST_LIKE_PROCESS_WIDE inline std::mutex slab_copy_turn;

/// Takes a short copy through one slab, on this thread alone, and waits. Says whether it did.
template <device_runtime Runtime>
bool copy_through_slab(const stream_call<Runtime>& outer, direction way, std::byte* to,
                       const std::byte* from, std::size_t bytes) {
  const std::unique_lock turn(slab_copy_turn, std::try_to_lock);
  if (!turn) return false;
  const staging_ring<Runtime> borrowed(outer.context(), bytes, 1);
  if (borrowed.view().slab_bytes() < bytes) return false;
  std::byte* slab = borrowed.view().slab(0);
  // A call of its own, which after a failure waits while it still has the slab.
  const stream_call<Runtime> call({outer.stream()});
  if (way == direction::to_device) {
    call.catch_up();
    uncached_copy(slab, from, bytes);
    call.copy(to, slab, bytes);
  } else {
    call.queue_copy(slab, from, bytes);
    prefetch_lines(to, bytes);  // while the bytes travel
    call.wait();
    std::memcpy(to, slab, bytes);
  }
  return true;
}

THRUST_LIKE_PROCESS_WIDE inline payoff upload_payoff;
THRUST_LIKE_PROCESS_WIDE inline payoff download_payoff;

/// For a copy that blocks. The driver's own upload reads pageable memory ahead of the stream, so it
/// is used only once the stream has caught up.
template <device_runtime Runtime>
void copy_pageable_now(const stream_call<Runtime>& call, direction way, std::byte* to,
                       const std::byte* from, std::size_t bytes) {
  const bool upload = way == direction::to_device;
  if (bytes < min_pipeline_bytes) {
    const bool slab_is_faster =
        !upload || (bytes >= max_inline_upload_bytes / 2 && bytes <= max_inline_upload_bytes);
    if (slab_is_faster && detail::copy_through_slab(call, way, to, from, bytes)) return;
    return upload ? Runtime::upload_pageable(call.stream(), to, from, bytes)
                  : call.copy(to, from, bytes);
  }

  // Waiting first also means that a stalled stream ties up no staging memory.
  call.catch_up();
  payoff& account = upload ? upload_payoff : download_payoff;
  const auto now = host_clock::now;
  const bool doubted = account.resting(now()) || (workers().crowded() && account.may_sample(now()));
  if (worth_workers(bytes) && (transfer_limits::workers_chosen() || !doubted)) {
    const staging_ring<Runtime> borrowed(call.context(), bytes, slabs_for(way));
    if (const ring_view& ring = borrowed.view(); !ring.empty()) {
      const auto start = now();
      detail::run_pipeline(call, {ring, way, {bytes, 1, run_on::any_thread}}, run_on::any_thread,
                           detail::byte_stages(call, ring, way, to, from, bytes));
      return account.note_pipelined(bytes, start, now());
    }
  }
  const auto start = now();
  call.copy(to, from, bytes);
  account.note_plain(bytes, start, now());
}

/// Blocks, unless the call is asynchronous.
template <device_runtime Runtime>
void copy_pageable(stream_order order, direction way, std::byte* to, const std::byte* from,
                   std::size_t bytes) {
  const bool upload = way == direction::to_device;
  const trace_range traced(upload ? "pageable upload" : "pageable download");
  const auto on_host = [&] { return host_move(to, from, bytes); };
  if (detail::done_in_devices_place<Runtime>(order, on_host)) return;
  // With nothing to run ahead of, the driver takes half as long over a short upload as a lane.
  if (upload && bytes <= max_inline_upload_bytes && detail::may_begin_now<Runtime>(order)) {
    return stream_call<Runtime>(order).queue_copy(to, from, bytes);
  }
  const transfer_shape shape{bytes, 1, run_on::any_thread};
  if (const auto lane = take_turn(order, shape, slabs_for(way))) {
    const stream_call<Runtime> call(order);
    return lane->queue_transfer({lane->ring(), way, shape}, threads_for(bytes),
                                detail::byte_stages(call, lane->ring(), way, to, from, bytes));
  }
  detail::copy_pageable_now(stream_call<Runtime>(order.blocking()), way, to, from, bytes);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
