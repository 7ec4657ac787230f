// The staging pipeline: host threads and the device take turns on a ring of pinned memory.
//
// A transfer is cut into pieces. The host stage fills or drains one piece at a time, on any
// thread. The device stage moves a chunk, which is a run of pieces within one slab, and only the
// calling thread queues it. Each stage may run as far as the other has got, plus the whole ring
// for the stage that writes to it. The stages know nothing of each other or of that pacing, which
// is the caller's job in pipeline.h, and that of gates on the stream in lane.h.
#pragma once

#include <thrust_like/transfer/staging.h>
#include <thrust_like/transfer/workers.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>

namespace THRUST_LIKE_NAMESPACE::detail {

enum class direction { to_device, to_host };

// Small pieces spread a short transfer over all workers; large ones copy faster per core.
inline constexpr std::size_t min_piece_bytes = 16 * kib;
inline constexpr std::size_t max_piece_bytes = 128 * kib;
inline constexpr std::size_t least_pieces = 256;
// A smaller chunk starts the other stage sooner, but spends more on being queued than on moving.
inline constexpr std::size_t min_chunk_bytes = 256 * kib;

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

  std::size_t bytes() const { return count * element_bytes; }
};

struct stages {
  /// If the caller runs it and waits, it may lower a piece's count, which ends the transfer there.
  std::function<void(staged_range&)> host;
  std::function<void(staged_range)> device;
};

/// Cuts a transfer into pieces, and places them in a ring.
class ring_layout {
 public:
  ring_layout(const ring_view& ring, direction way, const transfer_shape& shape)
      : ring_(ring), way_(way), count_(shape.count), element_bytes_(shape.element_bytes) {
    const std::size_t share = std::bit_floor(shape.bytes() / least_pieces);
    const std::size_t target =
        std::min(std::clamp(share, min_piece_bytes, max_piece_bytes), ring.slab_bytes() / 4);
    piece_elements_ = std::max<std::size_t>(target / shape.element_bytes, 1);
    piece_bytes_ = piece_elements_ * shape.element_bytes;
    slab_pieces_ = ring.slab_bytes() / piece_bytes_;
  }

  /// For a source that turned out shorter.
  void end_at(std::size_t count) { count_ = count; }

  direction way() const { return way_; }
  std::size_t count() const { return count_; }
  std::size_t pieces() const { return divide_up(count_, piece_elements_); }
  std::size_t ring_pieces() const { return slab_pieces_ * ring_.slab_count(); }
  std::size_t least_chunk() const { return divide_up(min_chunk_bytes, piece_bytes_); }

  /// Whether it can go as one chunk, of less than `bytes`.
  bool fits_one_chunk(std::size_t bytes) const {
    return pieces() <= slab_pieces_ && count_ * element_bytes_ < bytes;
  }

  /// How many pieces each stage may be ahead of the other.
  std::size_t host_lead() const { return way_ == direction::to_device ? ring_pieces() : 0; }
  std::size_t device_lead() const { return ring_pieces() - host_lead(); }

  /// The most pieces in a chunk that starts at `piece`. It ends with its slab or the transfer.
  std::size_t longest_chunk(std::size_t piece) const {
    const std::size_t left = pieces() - piece;
    const std::size_t most = std::min(slab_pieces_ - piece % slab_pieces_, left);
    if (way_ == direction::to_device) return most;
    // The host is idle during the first chunk and the link after the last: keep both short.
    return std::min(most, std::max(least_chunk(), std::min(2 * piece, left * 2 / 3)));
  }

  staged_range range(std::size_t piece, std::size_t run = 1) const {
    const std::size_t first = piece * piece_elements_;
    return {first, std::min(run * piece_elements_, count_ - first),
            ring_.slab(piece / slab_pieces_) + piece % slab_pieces_ * piece_bytes_};
  }

 private:
  ring_view ring_;
  direction way_;
  std::size_t count_;
  std::size_t element_bytes_;
  std::size_t piece_elements_;
  std::size_t piece_bytes_;
  std::size_t slab_pieces_;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
