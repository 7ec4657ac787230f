// The wide copy: 16-byte loads and stores, whatever the alignment of the two ends.
#pragma once

#include <thrust_like/block/batch.h>
#include <thrust_like/block/cp_async.h>
#include <thrust_like/block/split.h>
#include <thrust_like/block/word.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The vectors that a thread loads before it stores any. More hide latency when few threads are
/// resident. Each costs four registers, or six when the ends are shifted, and a kernel that needs
/// over 32 has fewer threads resident, so a shifted copy prefetches its next batch instead.
inline constexpr unsigned aligned_in_flight = 4;
inline constexpr unsigned shifted_in_flight = 2;

/// A range with up to this many bytes for each thread is short: to split it into vectors and edges
/// would take longer than to copy it, and would leave half of the threads idle.
inline constexpr unsigned short_bytes_per_thread = 8;

/// Moves pieces of `Bytes` between two ends that are multiples of it.
template <unsigned Bytes>
struct aligned_mover {
  unsigned char* to;
  const unsigned char* from;

  THRUST_LIKE_INLINE word<Bytes> load(std::size_t i) const {
    return load_aligned<Bytes>(from + i * Bytes);
  }
  THRUST_LIKE_INLINE void store(std::size_t i, const word<Bytes>& piece) const {
    store_aligned<Bytes>(to + i * Bytes, piece);
  }
};

/// Moves vectors that start `offset` bytes, fewer than 8, into a window of 24: an aligned vector of
/// the source, and the half before it (`HalfFirst`) or after it.
template <bool HalfFirst>
struct shifted_mover {
  aligned_mover<vector_bytes> ends;
  unsigned offset;

  THRUST_LIKE_INLINE void prefetch(std::size_t i) const {
    prefetch_line(ends.from + i * vector_bytes);
  }
  THRUST_LIKE_INLINE words<6> load(std::size_t i) const {
    const auto whole = ends.load(i);
    const auto half = load_aligned<8>(ends.from + i * vector_bytes + (HalfFirst ? -8 : 16));
    if constexpr (HalfFirst) {
      return {{half.at[0], half.at[1], whole.at[0], whole.at[1], whole.at[2], whole.at[3]}};
    } else {
      return {{whole.at[0], whole.at[1], whole.at[2], whole.at[3], half.at[0], half.at[1]}};
    }
  }
  THRUST_LIKE_INLINE void store(std::size_t i, const words<6>& window) const {
    ends.store(i, detail::vector_at(window, offset));
  }
};

/// Aligns the stores, and shifts what it loads to match.
template <unsigned Alignment, unsigned Unit, unsigned ShiftedInFlight, class Index>
THRUST_LIKE_INLINE void copy_vectors(thread_place<Index> place, unsigned char* to,
                                     const unsigned char* from, std::size_t bytes) {
  const unsigned shift = misalignment<vector_bytes, Alignment>(low_bits(from) - low_bits(to));
  const unsigned offset = shift % 8;
  // A window reaches past both ends of its vector, so the edges must be at least that long.
  const auto split =
      split_range<vector_bytes, Alignment>(to, bytes, offset, shift == 0 ? 0 : 8 - offset);
  // The edges go last, so that they hold no registers. The body's loads bring most of their bytes
  // into the cache, and this brings the rest.
  if (place.rank < 2 && split.edge_bytes != 0) {
    prefetch_line(place.rank == 0 ? from : from + (bytes - 1));
  }
  if (split.pieces != 0) {
    const aligned_mover<vector_bytes> body{to + split.head,
                                           from + (split.head - offset + (shift & 8))};
    const auto rotated = rotate_to_boundary<sector_bytes, Alignment>(place, body.to);
    if (shift == 0) {
      move_in_batches<aligned_in_flight>(rotated, split.pieces, body);
    } else if (shift < 8) {
      move_in_batches<ShiftedInFlight, true>(rotated, split.pieces,
                                             shifted_mover<false>{body, offset});
    } else {
      move_in_batches<ShiftedInFlight, true>(rotated, split.pieces,
                                             shifted_mover<true>{body, offset});
    }
  }
  detail::copy_edges<Unit>(place, to, from, split);
}

/// Copies a short range in one batch of pieces.
template <unsigned Piece, class Index>
THRUST_LIKE_INLINE void copy_short(thread_place<Index> place, unsigned char* to,
                                   const unsigned char* from, Index bytes) {
  const Index count = bytes / Piece;
  if (place.rank >= count) return;
  aligned_mover<Piece> mine{to + place.rank * Piece, from + place.rank * Piece};
  detail::move_batch<short_bytes_per_thread / Piece>(0, place.size, count - place.rank, mine);
}

/// Copies between two ranges that do not overlap, and touches no byte outside them. Both addresses
/// are multiples of `Alignment`, and `bytes` is one of `Unit`, which is no larger.
template <unsigned Alignment, unsigned Unit = Alignment,
          unsigned ShiftedInFlight = shifted_in_flight, class Index>
THRUST_LIKE_INLINE void wide_copy(thread_place<Index> place, void* destination, const void* source,
                                  std::size_t bytes) {
  auto* to = static_cast<unsigned char*>(destination);
  const auto* from = static_cast<const unsigned char*>(source);
  if constexpr (Unit <= short_bytes_per_thread) {
    // In a huge group this wraps around, and then only fewer ranges count as short.
    const Index longest = place.size * short_bytes_per_thread;
    if (bytes <= longest) {
      const auto length = static_cast<Index>(bytes);
      const bool whole_words = (misalignment<4, Alignment>(low_bits(to) | low_bits(from)) |
                                misalignment<4, Unit>(static_cast<unsigned>(bytes))) == 0;
      return whole_words ? copy_short<larger_of(Unit, 4)>(place, to, from, length)
                         : copy_short<Unit>(place, to, from, length);
    }
  }
  if (try_start_async<Alignment, Unit>(place, to, from, bytes)) {
    wait_for_all_async();
  } else {
    copy_vectors<Alignment, Unit, ShiftedInFlight>(place, to, from, bytes);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
