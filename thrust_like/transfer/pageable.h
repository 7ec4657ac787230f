// Copies of bytes between pageable memory and the device.
#pragma once

#include <thrust_like/system/host/cache_control.h>
#include <thrust_like/transfer/pipeline.h>

#include <cstddef>
#include <cstring>

namespace THRUST_LIKE_NAMESPACE::detail {

// Below the first size the driver's own staging, on one core, is as fast. Below the second, the
// copy is over before a sleeping worker wakes.
inline constexpr std::size_t min_pipeline_bytes = 128 * kib;
inline constexpr std::size_t min_waking_bytes = 512 * kib;

inline bool worth_pipelining(std::size_t bytes) {
  return bytes >= min_pipeline_bytes && transfer_limits::workers() > 0 &&
         (bytes >= min_waking_bytes || workers().expects_help());
}

// An upload's ring only has to ride out a slow worker, and should fit in the shared cache.
inline constexpr std::size_t upload_slabs = 4;
// Non-temporal stores are twice as fast per core, but send each byte through memory twice more,
// and a busy memory bus slows the device's reads. So a long upload with enough cores to fill the
// link either way leaves its pieces in the shared cache.
inline constexpr std::size_t min_cached_upload_bytes = 2 * mib;
inline constexpr std::size_t min_cached_upload_workers = 12;

/// Writes one piece of an upload of `total` bytes.
inline void fill_piece(std::byte* staged, const std::byte* from, std::size_t bytes,
                       std::size_t total) {
  if (total >= min_cached_upload_bytes && workers().on_duty() >= min_cached_upload_workers &&
      can_demote()) {
    std::memcpy(staged, from, bytes);
    demote(staged, bytes);
  } else {
    uncached_copy(staged, from, bytes);
  }
}

// A download's lines stay in the cores that read them, which slows the device's next write to
// them. A ring larger than those caches pushes them out for free. In a smaller one they are
// demoted, unless there are too few workers for the link to be what limits the copy.
inline constexpr std::size_t download_slabs = 16;
inline constexpr std::size_t self_clearing_bytes_per_worker = 3 * mib;
inline constexpr std::size_t min_demoting_workers = 5;

/// Follows the last read of a piece of a download.
inline void vacate_piece(const std::byte* staged, std::size_t bytes, std::size_t ring_bytes) {
  const std::size_t readers = workers().on_duty();
  if (readers >= min_demoting_workers && ring_bytes < readers * self_clearing_bytes_per_worker) {
    demote(staged, bytes);
  }
}

/// Returns false, having done nothing, if there is no staging memory to be had.
template <direction Direction, device_runtime Runtime>
bool try_pipelined_copy(const stream_call<Runtime>& call, std::byte* to, const std::byte* from,
                        std::size_t bytes) {
  constexpr bool upload = Direction == direction::to_device;
  const staging_ring<Runtime> ring(call.context(), bytes, upload ? upload_slabs : download_slabs);
  if (ring.empty()) return false;

  if constexpr (upload) {
    detail::run_pipeline<Direction>(
        call, ring, bytes, 1,
        [=](staged_range piece) {
          fill_piece(piece.staged, from + piece.first, piece.count, bytes);
        },
        [&](staged_range chunk) { call.queue_copy(to + chunk.first, chunk.staged, chunk.count); });
  } else {
    detail::run_pipeline<Direction>(
        call, ring, bytes, 1,
        [=, ring_bytes = ring.slab_count() * ring.slab_bytes()](staged_range piece) {
          uncached_copy(to + piece.first, piece.staged, piece.count);
          vacate_piece(piece.staged, piece.count, ring_bytes);
        },
        [&](staged_range chunk) {
          call.queue_copy(chunk.staged, from + chunk.first, chunk.count);
        });
  }
  return true;
}

/// Always blocks.
template <direction Direction, device_runtime Runtime>
void copy_pageable(stream_order order, std::byte* to, const std::byte* from, std::size_t bytes) {
  const stream_call<Runtime> call(order.blocking());
  // Earlier work on the stream may still write the source, which both the driver and the workers
  // read ahead of the stream. Waiting here also ties up no ring while the stream is stalled.
  if (Direction == direction::to_device || bytes >= min_pipeline_bytes) call.wait();
  if (worth_pipelining(bytes) && detail::try_pipelined_copy<Direction>(call, to, from, bytes))
    return;
  call.copy(to, from, bytes);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
