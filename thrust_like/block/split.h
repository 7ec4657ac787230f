// Splits a range of bytes into a body of aligned pieces and the edges on either side of it.
#pragma once

#include <thrust_like/block/group.h>
#include <thrust_like/block/word.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The head and the tail are numbered as one run of edge bytes, so one access serves both.
template <unsigned Piece>
struct range_split {
  unsigned head;
  unsigned edge_bytes;
  std::size_t pieces;

  THRUST_LIKE_INLINE std::size_t piece_offset(std::size_t piece) const {
    return head + piece * Piece;
  }
  THRUST_LIKE_INLINE std::size_t edge_offset(unsigned edge_byte) const {
    return edge_byte < head ? edge_byte : edge_byte + pieces * Piece;
  }

  /// Calls `visit(offset)` for the calling thread's share of the edges, `Unit` bytes at a time.
  template <unsigned Unit, class Index, class Visit>
  THRUST_LIKE_INLINE void for_each_edge(thread_place<Index> place, Visit visit) const {
    const unsigned units = edge_bytes / Unit;
    if (place.rank >= units) return;
    THRUST_LIKE_ROLLED
    for (auto i = static_cast<unsigned>(place.rank);; i += static_cast<unsigned>(place.size)) {
      visit(edge_offset(i * Unit));
      if (units - i <= place.size) return;
    }
  }
};

/// Gives the longest body that leaves `least_head` bytes before it and `least_tail` after it.
/// `start` is a multiple of `Alignment`. A range too short for a body is all edge.
template <unsigned Piece, unsigned Alignment>
THRUST_LIKE_INLINE range_split<Piece> split_range(const void* start, std::size_t bytes,
                                                  unsigned least_head = 0,
                                                  unsigned least_tail = 0) {
  const unsigned head =
      least_head + detail::misalignment<Piece, Alignment>(0 - low_bits(start) - least_head);
  const unsigned reserved = head + least_tail;
  const std::size_t pieces = bytes < reserved ? 0 : (bytes - reserved) / Piece;
  return {head, static_cast<unsigned>(bytes - pieces * Piece), pieces};
}

/// Copies the edges of `split` in accesses of `Unit` bytes. Units as large as a piece leave none.
template <unsigned Unit, unsigned Piece, class Index>
THRUST_LIKE_INLINE void copy_edges(thread_place<Index> place, unsigned char* to,
                                   const unsigned char* from, range_split<Piece> split) {
  if constexpr (Unit < Piece) {
    split.template for_each_edge<Unit>(place, [=](std::size_t at) {
      store_aligned<Unit>(to + at, load_aligned<Unit>(from + at));
    });
  }
}

/// Renumbers the threads in a circle, so that each warp but the last starts its 16-byte stores into
/// `body` on a `Boundary`. No thread gets more to do, as it would if the head grew instead.
template <unsigned Boundary, unsigned Alignment, class Index>
THRUST_LIKE_INLINE thread_place<Index> rotate_to_boundary(thread_place<Index> place,
                                                          const void* body) {
  const unsigned lead =
      detail::misalignment<Boundary, Alignment>(0 - low_bits(body)) / vector_bytes;
  if (place.size < Boundary / vector_bytes) return place;
  const Index wrap = place.size - lead;
  return {lead == 0 || place.rank < wrap ? place.rank + lead : place.rank - wrap, place.size};
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
