// Copies of bytes between pageable memory and the device.
#pragma once

#include <thrust_like/transfer/payoff.h>
#include <thrust_like/transfer/pipeline.h>
#include <thrust_like/transfer/ring_tuning.h>

#include <cstddef>
#include <cstring>

namespace THRUST_LIKE_NAMESPACE::detail {

template <direction Direction, device_runtime Runtime>
void pipeline_bytes(const stream_call<Runtime>& call, const staging_ring<Runtime>& ring,
                    std::byte* to, const std::byte* from, std::size_t bytes) {
  const transfer_shape shape{bytes, 1, run_on::any_thread};
  if constexpr (Direction == direction::to_device) {
    const auto fill = [=](staged_range piece) {
      if (!uploads_through_cache(bytes)) {
        return uncached_copy(piece.staged, from + piece.first, piece.count);
      }
      std::memcpy(piece.staged, from + piece.first, piece.count);
      demote(piece.staged, piece.count);
    };
    detail::run_pipeline<Direction>(call, ring, shape, fill, [&](staged_range chunk) {
      call.queue_copy(to + chunk.first, chunk.staged, chunk.count);
    });
  } else {
    const auto drain = [&](staged_range piece) {
      fault_in_ahead(to, bytes, piece.first, piece.count);
      uncached_copy(to + piece.first, piece.staged, piece.count);
      vacate_piece(piece.staged, piece.count, ring.bytes());
    };
    detail::run_pipeline<Direction>(call, ring, shape, drain, [&](staged_range chunk) {
      call.queue_copy(chunk.staged, from + chunk.first, chunk.count);
    });
  }
}

template <direction Direction, device_runtime Runtime>
inline payoff pipeline_payoff;

/// Always blocks.
template <direction Direction, device_runtime Runtime>
void copy_pageable(stream_order order, std::byte* to, const std::byte* from, std::size_t bytes) {
  constexpr bool upload = Direction == direction::to_device;
  const stream_call<Runtime> call(order.blocking());
  if (bytes < min_pipeline_bytes) {
    return upload ? Runtime::upload_pageable(call.stream(), to, from, bytes)
                  : call.copy(to, from, bytes);
  }

  // Workers, like the driver, read and write ahead of the stream. Waiting here also means that a
  // stalled stream ties up no staging memory.
  call.wait();
  payoff& account = pipeline_payoff<Direction, Runtime>;
  const auto now = payoff::clock::now;
  if (worth_workers(bytes) && (transfer_limits::workers_chosen() || !account.resting(now()))) {
    const staging_ring<Runtime> ring(call.context(), bytes, upload ? upload_slabs : download_slabs);
    if (!ring.empty()) {
      const auto start = now();
      detail::pipeline_bytes<Direction>(call, ring, to, from, bytes);
      return account.note_pipelined(bytes, start, now());
    }
  }
  const auto start = now();
  call.copy(to, from, bytes);
  account.note_plain(bytes, now() - start);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
