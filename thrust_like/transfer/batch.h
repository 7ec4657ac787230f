// Which way a listed batch goes, by where its buffers are.
//
// Across the link, the pipeline sees the buffers as one run of bytes. The host packs or unpacks its
// pieces. On the device a kernel does the same for a chunk, from a copy of the list, unless the
// chunk has so few buffers that each can go straight.
#pragma once

#include <thrust_like/memory/snapshot.h>
#include <thrust_like/transfer/batch_kernel.h>
#include <thrust_like/transfer/batch_list.h>
#include <thrust_like/transfer/on_host.h>
#include <thrust_like/transfer/pageable.h>
#include <thrust_like/transfer/passage.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <stdexcept>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

// This many copies take about as long to start as the kernel does.
inline constexpr std::size_t max_straight_buffers = 4;
// A copy of this much pinned memory keeps the link busy for longer than it takes to start.
inline constexpr std::size_t min_straight_pinned_bytes = 256 * kib;
// The most of a list that is on the device at a time. The link idles between rounds.
inline constexpr std::size_t max_table_bytes = 12 * mib;
// Each buffer is likely to miss the caches, which takes a core as long as copying this many bytes.
inline constexpr std::size_t host_bytes_per_buffer = 128;
inline constexpr std::size_t prefetched_buffers = 4;
// A shorter part is mostly edges, and a fence, to non-temporal stores.
inline constexpr std::size_t min_uncached_part_bytes = 4 * kib;

using shared_batch = std::shared_ptr<const batch_list>;

/// With `uncached`, long parts bypass the cache.
inline void copy_slice_on_host(const batch_slice& slice, bool uncached) {
  for (std::size_t index = 0; index < slice.count; ++index) {
    if (index + prefetched_buffers < slice.count) {
      const batch_part ahead = slice.read(index + prefetched_buffers).whole;
      __builtin_prefetch(ahead.from);
      __builtin_prefetch(ahead.to, 1);
    }
    const batch_part part = slice.read(index).whole;
    const listed_buffer* buffer = slice.buffers + index;
    const std::size_t whole_bytes = buffer[1].start - buffer->start;
    if (slice.packed_to == nullptr && part.bytes < whole_bytes) {
      fault_in_ahead(buffer->to, whole_bytes, bytes_apart(part.to, buffer->to), part.bytes);
    }
    if (uncached && part.bytes >= min_uncached_part_bytes) {
      uncached_copy(part.to, part.from, part.bytes);
    } else {
      std::memcpy(part.to, part.from, part.bytes);
    }
  }
}

/// Queues a copy for each run of parts that are adjacent at both ends. No copy may leave its
/// allocation, although the next may be adjacent too.
template <device_runtime Runtime>
void queue_straight(const stream_call<Runtime>& call, const batch_slice& slice) {
  for (std::size_t index = 0; index < slice.count;) {
    batch_part run = slice.read(index++).whole;
    for (std::size_t room = 0; index < slice.count; ++index) {
      const batch_part next = slice.read(index).whole;
      if (next.to != run.to + run.bytes || next.from != run.from + run.bytes) break;
      if (room == 0)
        room = std::min(Runtime::locate(run.to).extent, Runtime::locate(run.from).extent);
      if (run.bytes + next.bytes > room) break;
      run.bytes += next.bytes;
    }
    call.queue_copy(run.to, run.from, run.bytes);
  }
}

inline bool worth_kernel(const batch_slice& slice) { return slice.count > max_straight_buffers; }

/// The buffers in a round. The table of a queued batch may wait for any time, on any number of
/// streams, but each of those holds a slab. Lanes leave a quarter of the limit, which is a third of
/// a slab for each.
inline std::size_t round_length(stream_order order) {
  const std::size_t limit = transfer_limits::staging_bytes();
  const std::size_t bytes = !order.waits && order.record ? slab_bytes_under(limit) / 3 : limit / 8;
  return std::clamp(bytes, max_literal_bytes, max_table_bytes) / sizeof(listed_buffer) - 1;
}

/// Calls `use(round, launch)` for runs of the buffers, and it must wait if the order does.
/// `launch(call, slice)` queues the kernel on a slice of that round that is worth it.
template <device_runtime Runtime, class Use>
void in_rounds(stream_order order, const batch_list& list, Use use) {
  const bool listed = compiles_kernels && worth_kernel(list.all());
  const std::size_t most = listed ? round_length(order) : list.size();
  const stream_call<Runtime> owner(order);
  temporary_array<listed_buffer, Runtime> table(owner,
                                                listed ? std::min(list.size(), most) + 1 : 0);
  temporary_array<std::uint64_t, Runtime> weights(
      owner, listed && list.longest() > max_small_buffer_bytes ? max_batch_sections : 0);

  for (std::size_t first = 0; first < list.size(); first += most) {
    const batch_slice round = list.slice(first, std::min(most, list.size() - first));
    if (listed) {
      auto* to = reinterpret_cast<std::byte*>(table.data());
      const auto* from = reinterpret_cast<const std::byte*>(round.buffers);
      const std::size_t bytes = (round.count + 1) * sizeof(listed_buffer);
      // Without a future, a copy of pageable memory would block.
      if (bytes <= max_literal_bytes || (!order.waits && order.record == nullptr)) {
        detail::queue_literal(owner, to, from, bytes);
      } else {
        detail::copy_pageable<Runtime>(order, direction::to_device, to, from, bytes);
      }
    }
    use(round, [&]([[maybe_unused]] const stream_call<Runtime>& call, batch_slice slice) {
      slice.buffers = table.data() + (slice.buffers - round.buffers);
      if constexpr (compiles_kernels) {
        detail::launch_batch(call, slice, slice.count, slice.bytes(), weights.data(), nullptr);
      }
    });
  }
  table.mark_idle();
  weights.mark_idle();
}

/// The host stage of a round. It keeps the list alive.
template <direction Direction>
auto packing_stage(shared_batch list, batch_slice round, run_on threads, std::size_t ring_bytes) {
  return [=, kept = std::move(list)](staged_range piece) {
    const batch_slice slice = round.cut(piece.first, piece.count);
    if (Direction == direction::to_host) {
      copy_slice_on_host(slice.out_of(piece.staged), threads == run_on::any_thread);
      return vacate_piece(piece.staged, piece.count, ring_bytes);
    }
    detail::write_piece(piece.staged, piece.count, round.bytes(), threads, [&](bool uncached) {
      if (!uncached || slice.count == 1)
        return copy_slice_on_host(slice.into(piece.staged), uncached);
      detail::produce_uncached(piece.staged, piece.count,
                               [&](std::byte* room, std::size_t skip, std::size_t run) {
                                 copy_slice_on_host(slice.cut(skip, run).into(room), false);
                               });
    });
  };
}

// `Kernels` makes the callers of `in_rounds`, and through their lambdas that too, other functions
// in a .cpp file than in a .cu file. The linker could otherwise pair one that packs with no launch.

template <direction Direction, device_runtime Runtime, bool Kernels = compiles_kernels>
void stage_batch(stream_order order, const shared_batch& list) {
  if (order.record == nullptr) order = order.blocking();
  if (!order.waits) order.record->kept.push_back(list);
  detail::in_rounds<Runtime>(order, *list, [&](const batch_slice& round, const auto& launch) {
    const run_on threads = threads_for(round.bytes() + round.count * host_bytes_per_buffer);
    passage<Runtime> way(order, Direction, {round.bytes(), 1, threads});
    const stream_call<Runtime>& call = way.call();
    // One is enough, since the stream takes the chunks in turn.
    const bool packs = Kernels && worth_kernel(round);
    temporary_array<std::byte, Runtime> packed(
        call, packs ? std::min(round.bytes(), way.ring().slab_bytes()) : 0);

    const auto device_stage = [&](staged_range chunk) {
      constexpr bool upload = Direction == direction::to_device;
      const batch_slice slice = round.cut(chunk.first, chunk.count);
      if (!packs || !worth_kernel(slice)) {
        detail::queue_straight(call,
                               upload ? slice.out_of(chunk.staged) : slice.into(chunk.staged));
      } else if (upload) {
        call.queue_copy(packed.data(), chunk.staged, chunk.count);
        launch(call, slice.out_of(packed.data()));
      } else {
        launch(call, slice.into(packed.data()));
        call.queue_copy(chunk.staged, packed.data(), chunk.count);
      }
    };
    way.run({detail::packing_stage<Direction>(list, round, threads, way.ring().bytes()),
             std::cref(device_stage)});
    packed.mark_idle();
  });
}

/// `pinned` says that the first buffer on the host is. Any other may still not be.
template <direction Direction, device_runtime Runtime>
void copy_batch_across(stream_order order, const shared_batch& list, bool pinned) {
  if (!pinned) return detail::stage_batch<Direction, Runtime>(order, list);

  const bool captured = detail::being_captured<Runtime>(order);
  const bool packs = compiles_kernels && !captured && worth_kernel(list->all());
  batch_list straight(list->size());
  const auto staged = std::make_shared<batch_list>(list->size());
  for (std::size_t index = 0; index < list->size(); ++index) {
    const batch_part buffer = (*list)[index];
    const void* on_host = Direction == direction::to_device ? buffer.from : buffer.to;
    const bool goes_straight = (!packs || buffer.bytes >= min_straight_pinned_bytes) &&
                               Runtime::locate(on_host).pinned_for(buffer.bytes);
    (goes_straight ? straight : *staged).add(buffer);
  }
  if (staged->size() > 0 && captured) detail::refuse_capture<Runtime>();
  if (straight.size() > 0) {
    const trace_range traced(Direction == direction::to_device ? "pinned upload"
                                                               : "pinned download");
    const stream_call<Runtime> call(order);
    detail::queue_straight(call, straight.all());
    call.wait();
  }
  if (staged->size() > 0) detail::stage_batch<Direction, Runtime>(order, staged);
}

/// A graph would outlive the list, and a kernel is only sure to reach its own device.
template <device_runtime Runtime, bool Kernels = compiles_kernels>
void copy_batch_within(stream_order order, const shared_batch& list, bool two_devices) {
  const trace_range traced("on the device");
  if (!Kernels || two_devices || !worth_kernel(list->all()) ||
      detail::being_captured<Runtime>(order)) {
    const stream_call<Runtime> call(order);
    detail::queue_straight(call, list->all());
    return call.wait();
  }
  if (order.record && !order.waits) order.record->kept.push_back(list);
  detail::in_rounds<Runtime>(order, *list, [&](const batch_slice& round, const auto& launch) {
    const stream_call<Runtime> call(order);
    launch(call, round);
    call.wait();
  });
}

/// Where one end of the buffers is. The last is looked up too, since a mix would be a crash.
template <device_runtime Runtime>
pointer_facts locate_end(const char* name, const void* first, const void* last) {
  const pointer_facts facts = Runtime::locate(first);
  if (Runtime::locate(last).on_host() == facts.on_host()) return facts;
  throw std::invalid_argument(
      formatted("thrust_like::copy_batch: some %s are on the host and some on the device", name));
}

/// For a list that is not empty.
template <device_runtime Runtime>
void copy_listed(stream_order order, const shared_batch& list) {
  const batch_part first = (*list)[0];
  const batch_part last = (*list)[list->size() - 1];
  const pointer_facts target = detail::locate_end<Runtime>("destinations", first.to, last.to);
  const pointer_facts source = detail::locate_end<Runtime>("sources", first.from, last.from);
  if (order.record) {
    order.record->touches = std::bind_front(&batch_list::touches, list);
    order.record->touched.push_back(nullptr);
  }

  if (target.on_host() && source.on_host()) {
    const auto copy = [list](std::size_t at, std::size_t run) {
      copy_slice_on_host(list->all().cut(at, run), list->bytes() >= min_uncached_host_bytes);
    };
    return detail::run_in_order<Runtime>(order,
                                         host_work{{list->bytes(), 1, run_on::any_thread}, copy});
  }
  order =
      detail::order_beside<Runtime>(order, target.kind == memory_kind::device ? target : source);
  if (source.on_host()) {
    detail::copy_batch_across<direction::to_device, Runtime>(order, list,
                                                             source.kind == memory_kind::pinned);
  } else if (target.on_host()) {
    detail::copy_batch_across<direction::to_host, Runtime>(order, list,
                                                           target.kind == memory_kind::pinned);
  } else {
    const bool two_devices = target.kind == source.kind && target.kind == memory_kind::device &&
                             target.context != source.context;
    detail::copy_batch_within<Runtime>(order, list, two_devices);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
