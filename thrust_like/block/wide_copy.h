// The wide copy: 16-byte loads and stores, whatever the alignment of the two ends.
#pragma once

#include <thrust_like/block/batch.h>
#include <thrust_like/block/split.h>
#include <thrust_like/block/word.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The choices that only a measurement can make.
struct copy_tuning {
  /// Vectors that a thread loads before it stores any. More hide latency when few threads are
  /// resident; each costs the caller's kernel four registers, or six when the ends are shifted.
  static constexpr unsigned aligned_in_flight = 4;
  static constexpr unsigned shifted_in_flight = 2;

  /// Whether to prefetch the next batch too. It costs instructions instead of registers.
  static constexpr bool aligned_looks_ahead = false;
  static constexpr bool shifted_looks_ahead = true;

  /// Warps start their stores on a multiple of this, so that fewer write a part of a line.
  /// It costs a few instructions per call; 16 turns it off.
  static constexpr unsigned store_boundary = line_bytes;
};

/// Moves vectors between two 16-aligned ends.
struct aligned_mover {
  unsigned char* to;
  const unsigned char* from;

  THRUST_LIKE_INLINE void advance(std::size_t vectors) {
    to += vectors * vector_bytes;
    from += vectors * vector_bytes;
  }
  THRUST_LIKE_INLINE void prefetch(std::size_t i) const { prefetch_line(from + i * vector_bytes); }
  THRUST_LIKE_INLINE vector_words load(std::size_t i) const {
    return load_aligned<vector_bytes>(from + i * vector_bytes);
  }
  THRUST_LIKE_INLINE void store(std::size_t i, const vector_words& vector) const {
    store_aligned<vector_bytes>(to + i * vector_bytes, vector);
  }
};

/// Moves vectors that start `offset` bytes, fewer than 8, past an 8-aligned `from`. Each lies in
/// a window of 24 bytes: an aligned vector and the half before it (`HalfFirst`) or after it.
template <bool HalfFirst>
struct shifted_mover {
  aligned_mover ends;
  unsigned offset;

  THRUST_LIKE_INLINE void advance(std::size_t vectors) { ends.advance(vectors); }
  THRUST_LIKE_INLINE void prefetch(std::size_t i) const { ends.prefetch(i); }
  THRUST_LIKE_INLINE words<6> load(std::size_t i) const {
    const unsigned char* window = ends.from + i * vector_bytes;
    const auto whole = load_aligned<16>(window + (HalfFirst ? 8 : 0));
    const auto half = load_aligned<8>(window + (HalfFirst ? 0 : 16));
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

/// Copies the edges of `split` in accesses of `Unit` bytes, and calls `copy_body`. A thread loads
/// its edge before the body and stores it after, so the edges add no round trip to memory.
template <unsigned Unit, unsigned Piece, class Index, class Body>
THRUST_LIKE_INLINE void copy_edges_around(thread_place<Index> place, unsigned char* to,
                                          const unsigned char* from, range_split<Piece> split,
                                          Body copy_body) {
  if constexpr (Unit >= Piece) {
    copy_body();
  } else {
    // Only a group with fewer threads than edge units has a second round.
    split.template for_each_edge<Unit>(
        place, [=](std::size_t at) { store_aligned<Unit>(to + at, load_aligned<Unit>(from + at)); },
        1);
    const bool has_edge = place.rank < split.edge_bytes / Unit;
    const std::size_t at = split.edge_offset(static_cast<unsigned>(place.rank) * Unit);
    decltype(load_aligned<Unit>(from)) edge{};
    if (has_edge) edge = load_aligned<Unit>(from + at);
    copy_body();
    if (has_edge) store_aligned<Unit>(to + at, edge);
  }
}

/// Copies between two 16-aligned ends.
template <unsigned Alignment, unsigned Unit, class Tuning, class Index>
THRUST_LIKE_INLINE void copy_aligned(thread_place<Index> place, unsigned char* to,
                                     const unsigned char* from, std::size_t bytes) {
  const auto split = split_range<vector_bytes, Alignment>(to, bytes);
  detail::copy_edges_around<Unit>(place, to, from, split, [=] {
    move_in_batches<Tuning::aligned_in_flight, Tuning::aligned_looks_ahead>(
        rotate_to_boundary<Tuning::store_boundary, Alignment>(place, to), split.pieces,
        aligned_mover{to, from});
  });
}

/// Copies between any two ends: aligns the stores, and shifts what it loads to match.
template <unsigned Alignment, unsigned Unit, class Tuning, class Index>
THRUST_LIKE_INLINE void copy_shifted(thread_place<Index> place, unsigned char* to,
                                     const unsigned char* from, std::size_t bytes) {
  const unsigned shift = misalignment<vector_bytes, Alignment>(low_bits(from) - low_bits(to));
  const unsigned offset = shift % 8;
  // A window reaches past both ends of its vector, so the edges must be at least that long.
  const auto split = split_range<vector_bytes, Alignment>(to, bytes, offset, 8 - offset);
  detail::copy_edges_around<Unit>(place, to, from, split, [=] {
    if (split.pieces == 0) return;
    const aligned_mover body{to + split.head, from + (split.head - offset)};
    const auto rotated = rotate_to_boundary<Tuning::store_boundary, Alignment>(place, body.to);
    constexpr unsigned in_flight = Tuning::shifted_in_flight;
    constexpr bool ahead = Tuning::shifted_looks_ahead;
    if (shift < 8) {
      move_in_batches<in_flight, ahead>(rotated, split.pieces, shifted_mover<false>{body, offset});
    } else {
      move_in_batches<in_flight, ahead>(rotated, split.pieces, shifted_mover<true>{body, offset});
    }
  });
}

/// Copies between two ranges that do not overlap, and touches no byte outside them. Both addresses
/// are multiples of `Alignment`, and `bytes` is one of `Unit`, which is no larger.
template <unsigned Alignment, unsigned Unit = Alignment, class Tuning = copy_tuning, class Index>
THRUST_LIKE_INLINE void wide_copy(thread_place<Index> place, void* destination, const void* source,
                                  std::size_t bytes) {
  auto* to = static_cast<unsigned char*>(destination);
  const auto* from = static_cast<const unsigned char*>(source);
  if constexpr (Alignment >= vector_bytes) {
    copy_aligned<Alignment, Unit, Tuning>(place, to, from, bytes);
  } else if ((low_bits(to) | low_bits(from)) % vector_bytes == 0) {
    copy_aligned<vector_bytes, Unit, Tuning>(place, to, from, bytes);
  } else {
    copy_shifted<Alignment, Unit, Tuning>(place, to, from, bytes);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
