// Copies of bytes between pageable memory and the device.
#pragma once

#include <thrust_like/transfer/pipeline.h>
#include <thrust_like/transfer/ring_tuning.h>

#include <cstddef>
#include <cstring>

namespace THRUST_LIKE_NAMESPACE::detail {

// Both block. They wait for the stream before they borrow a ring, since workers read and write
// ahead of the stream, and so that a stalled stream ties up no staging memory.

template <device_runtime Runtime>
void upload_pageable(stream_order order, std::byte* to, const std::byte* from, std::size_t bytes) {
  const stream_call<Runtime> call(order.blocking());
  if (worth_workers(bytes)) {
    call.wait();
    if (const staging_ring<Runtime> ring(call.context(), bytes, upload_slabs); !ring.empty()) {
      detail::run_pipeline<direction::to_device>(
          call, ring, {bytes, 1, run_on::any_thread},
          [=](staged_range piece) {
            if (!uploads_through_cache(bytes)) {
              return uncached_copy(piece.staged, from + piece.first, piece.count);
            }
            std::memcpy(piece.staged, from + piece.first, piece.count);
            demote(piece.staged, piece.count);
          },
          [&](staged_range chunk) {
            call.queue_copy(to + chunk.first, chunk.staged, chunk.count);
          });
      return;
    }
  }
  Runtime::upload_pageable(call.stream(), to, from, bytes);
}

template <device_runtime Runtime>
void download_pageable(stream_order order, std::byte* to, const std::byte* from,
                       std::size_t bytes) {
  const stream_call<Runtime> call(order.blocking());
  if (worth_workers(bytes)) {
    call.wait();
    if (const staging_ring<Runtime> ring(call.context(), bytes, download_slabs); !ring.empty()) {
      detail::run_pipeline<direction::to_host>(
          call, ring, {bytes, 1, run_on::any_thread},
          [&](staged_range piece) {
            fault_in_ahead(to, bytes, piece.first, piece.count);
            uncached_copy(to + piece.first, piece.staged, piece.count);
            vacate_piece(piece.staged, piece.count, ring.bytes());
          },
          [&](staged_range chunk) {
            call.queue_copy(chunk.staged, from + chunk.first, chunk.count);
          });
      return;
    }
  }
  call.copy(to, from, bytes);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
