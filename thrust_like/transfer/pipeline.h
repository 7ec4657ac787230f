// The staging pipeline: host threads and the device take turns on a ring of pinned memory.
//
// A transfer is cut into pieces. The host stage fills or drains one piece at a time, on any
// thread. The device stage moves a chunk, which is a run of pieces within one slab, and only the
// calling thread queues it. Each stage may run as far as the other has got, plus the whole ring
// for the stage that writes to it. The stages know nothing of each other or of that pacing.
#pragma once

#include <thrust_like/system/stream_call.h>
#include <thrust_like/transfer/staging.h>
#include <thrust_like/transfer/workers.h>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

enum class direction { to_device, to_host };

// Small pieces spread a short transfer over all workers; large ones copy faster per core.
inline constexpr std::size_t min_piece_bytes = 16 * kib;
inline constexpr std::size_t max_piece_bytes = 32 * kib;
inline constexpr std::size_t least_pieces = 64;
// A smaller chunk starts the other stage sooner, but spends more on being queued than on moving.
inline constexpr std::size_t min_chunk_bytes = 256 * kib;
// With this many workers on duty, the caller takes no piece while the link may need its attention.
inline constexpr std::size_t enough_helpers = 8;

/// Elements `first` to `first + count` of a transfer, and where in the ring they pass.
struct staged_range {
  std::size_t first;
  std::size_t count;
  std::byte* staged;
};

struct transfer_shape {
  std::size_t count;          // of elements; with `run_on::caller`, the most that there may be
  std::size_t element_bytes;  // while staged
  run_on threads;             // of the host stage
};

template <class Stage>
concept pipeline_stage = std::invocable<Stage&, staged_range>;

/// Cuts a transfer of `count` elements into pieces, and places them in a ring.
template <device_runtime Runtime>
class ring_layout {
 public:
  ring_layout(const staging_ring<Runtime>& ring, std::size_t count, std::size_t element_bytes)
      : ring_(ring), count_(count) {
    const std::size_t share = std::bit_floor(count * element_bytes / least_pieces);
    const std::size_t target =
        std::min(std::clamp(share, min_piece_bytes, max_piece_bytes), ring.slab_bytes() / 4);
    piece_elements_ = std::max<std::size_t>(target / element_bytes, 1);
    piece_bytes_ = piece_elements_ * element_bytes;
    slab_pieces_ = ring.slab_bytes() / piece_bytes_;
  }

  /// For a source that turned out shorter.
  void end_at(std::size_t count) { count_ = count; }

  std::size_t count() const { return count_; }
  std::size_t pieces() const { return divide_up(count_, piece_elements_); }
  std::size_t ring_pieces() const { return slab_pieces_ * ring_.slab_count(); }
  std::size_t pieces_in(std::size_t bytes) const { return divide_up(bytes, piece_bytes_); }

  /// The pieces from `piece` to the end of its slab or of the transfer.
  std::size_t run_from(std::size_t piece) const {
    return std::min(slab_pieces_ - piece % slab_pieces_, pieces() - piece);
  }

  staged_range range(std::size_t piece, std::size_t run = 1) const {
    const std::size_t first = piece * piece_elements_;
    return {first, std::min(run * piece_elements_, count_ - first),
            ring_.slab(piece / slab_pieces_) + piece % slab_pieces_ * piece_bytes_};
  }

 private:
  const staging_ring<Runtime>& ring_;
  std::size_t count_;
  std::size_t piece_elements_;
  std::size_t piece_bytes_;
  std::size_t slab_pieces_;
};

/// The chunks that are on the stream, oldest first.
template <device_runtime Runtime>
class chunks_in_flight {
 public:
  explicit chunks_in_flight(stream_handle stream) : stream_(stream) {}
  chunks_in_flight(const chunks_in_flight&) = delete;
  chunks_in_flight& operator=(const chunks_in_flight&) = delete;

  /// After a failure, keeps the ring from being lent again while the device still uses it.
  ~chunks_in_flight() {
    try {
      if (arrived_ != queued_) Runtime::synchronize(stream_);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the first failure is on its way to the caller
    }
  }

  std::size_t size() const { return pushed_ - popped_; }
  bool full() const { return size() == chunks_.size(); }
  std::size_t queued() const { return queued_; }
  std::size_t arrived() const { return arrived_; }

  /// Adds a chunk of `pieces`, which `queue()` puts on the stream.
  template <class Queue>
  void push(std::size_t pieces, Queue queue) {
    chunk& added = chunks_[pushed_++ % chunks_.size()];
    added.end = queued_ += pieces;
    queue();
    added.event.record(stream_);
  }

  bool pop_if_arrived() {
    if (size() == 0 || !oldest().event.done()) return false;
    arrived_ = oldest().end;
    ++popped_;
    return true;
  }

  void wait_for_oldest() { oldest().event.wait(); }

 private:
  struct chunk {
    typename Runtime::event event;
    std::size_t end = 0;
  };

  chunk& oldest() { return chunks_[popped_ % chunks_.size()]; }

  stream_handle stream_;
  std::array<chunk, 4> chunks_;
  std::size_t pushed_ = 0;
  std::size_t popped_ = 0;
  std::size_t queued_ = 0;   // in pieces
  std::size_t arrived_ = 0;  // in pieces
};

/// How many of the `ready` pieces to queue now, as one chunk.
template <direction Direction, device_runtime Runtime>
std::size_t next_chunk(const ring_layout<Runtime>& layout, const chunks_in_flight<Runtime>& flight,
                       std::size_t ready) {
  if (ready == 0 || flight.full()) return 0;
  const std::size_t least = layout.pieces_in(min_chunk_bytes);
  std::size_t most = layout.run_from(flight.queued());
  if constexpr (Direction == direction::to_host) {
    // The host is idle during the first chunk and the link after the last: keep both short.
    const std::size_t left = layout.pieces() - flight.queued();
    most = std::min(most, std::max(least, std::min(2 * flight.queued(), left * 2 / 3)));
  }
  if (ready >= most) return most;
  // A part of a chunk is worth sending only if the link would otherwise run dry.
  return ready >= least && flight.size() < 2 ? ready : 0;
}

/// Returns how many elements it moved, once all have arrived. A `host` stage that runs on the
/// caller may return how many elements it found, and fewer than it was asked for end the transfer.
/// If a stage or the system throws, both stages have stopped by the time the exception leaves.
template <direction Direction, device_runtime Runtime, pipeline_stage Host, pipeline_stage Device>
std::size_t run_pipeline(const stream_call<Runtime>& call, const staging_ring<Runtime>& ring,
                         transfer_shape shape, Host host, Device device) {
  ring_layout<Runtime> layout(ring, shape.count, shape.element_bytes);
  const std::size_t host_lead = Direction == direction::to_device ? layout.ring_pieces() : 0;
  const std::size_t device_lead = layout.ring_pieces() - host_lead;

  auto work = [&](std::size_t piece) {
    if constexpr (std::is_void_v<std::invoke_result_t<Host&, staged_range>>) {
      host(layout.range(piece));
    } else if (piece < layout.pieces()) {
      const staged_range asked = layout.range(piece);
      const std::size_t found = host(asked);
      if (found < asked.count) layout.end_at(asked.first + found);
    }
  };
  chunks_in_flight<Runtime> flight(call.stream());
  shared_job job(work, shape.threads);

  poller idle;
  std::size_t hosted = 0;
  bool deserted = false;  // whether the workers on duty have left a piece waiting
  while (std::min(hosted, flight.arrived()) < layout.pieces()) {
    const std::size_t pieces = layout.pieces();
    bool moved = flight.pop_if_arrived();
    job.open(std::min(pieces, flight.arrived() + host_lead));
    const std::size_t hosted_before = std::exchange(hosted, job.finished());
    moved |= hosted != hosted_before;

    const std::size_t next = flight.queued();
    const std::size_t ready = std::min(pieces, hosted + device_lead) - next;
    if (const std::size_t run = detail::next_chunk<Direction>(layout, flight, ready)) {
      flight.push(run, [&] { device(layout.range(next, run)); });
      job.summon();  // while the chunk travels
      moved = true;
    } else if (deserted || flight.size() > 1 || job.helpers() < enough_helpers) {
      moved |= job.work_once();
    }

    if (moved) {
      idle.reset();
    } else if (idle.lingers() && job.has_work()) {
      deserted = true;
    } else if (!idle.pause()) {
      // The stream is stalled, or a worker has lost its core in the middle of a piece.
      flight.size() > 0 ? flight.wait_for_oldest() : idle.pause_or_nap();
    }
  }
  return layout.count();
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
