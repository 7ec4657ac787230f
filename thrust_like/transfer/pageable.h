// Copies of bytes between pageable memory and the device.
#pragma once

#include <thrust_like/system/host/uncached_copy.h>
#include <thrust_like/transfer/pipeline.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

// Below this size, or with fewer workers, the driver's own staging on one core is as fast.
inline constexpr std::size_t min_pipeline_bytes = 256 * kib;
inline constexpr std::size_t min_upload_workers = 1;
inline constexpr std::size_t min_download_workers = 2;

// An upload's ring only has to ride out a slow worker. A download's lines stay in the cores that
// read them, which slows the device's next write: a ring larger than those caches pushes them out
// for free, and a shorter transfer evicts them itself.
inline constexpr std::size_t upload_slabs = 4;
inline constexpr std::size_t download_slabs = 16;
inline constexpr std::size_t evict_below_bytes = 64 * mib;

/// Returns false, having done nothing, if a plain copy is the faster or the only way.
template <direction Direction, device_runtime Runtime>
bool try_pipelined_copy(const stream_call<Runtime>& call, std::byte* to, const std::byte* from,
                        std::size_t bytes) {
  constexpr bool upload = Direction == direction::to_device;
  if (bytes < min_pipeline_bytes) return false;
  if (transfer_limits::workers() < (upload ? min_upload_workers : min_download_workers)) {
    return false;
  }
  const staging_ring<Runtime> ring(call.context(), bytes, upload ? upload_slabs : download_slabs);
  if (ring.empty()) return false;

  if constexpr (upload) {
    detail::run_pipeline<Direction>(
        call, ring, bytes, 1,
        [=](staged_range piece) { uncached_copy(piece.staged, from + piece.first, piece.count); },
        [&](staged_range chunk) { call.queue_copy(to + chunk.first, chunk.staged, chunk.count); });
  } else {
    detail::run_pipeline<Direction>(
        call, ring, bytes, 1,
        [=](staged_range piece) {
          uncached_copy(to + piece.first, piece.staged, piece.count);
          if (bytes < evict_below_bytes) evict(piece.staged, piece.count);
        },
        [&](staged_range chunk) { call.queue_copy(chunk.staged, from + chunk.first, chunk.count); });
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
  if (!detail::try_pipelined_copy<Direction>(call, to, from, bytes)) call.copy(to, from, bytes);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
