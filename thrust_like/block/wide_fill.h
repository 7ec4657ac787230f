// The wide fill: 16-byte stores of a repeating element of any size.
#pragma once

#include <thrust_like/block/split.h>
#include <thrust_like/block/word.h>

#include <cstddef>
#include <cstdint>
#include <numeric>

namespace THRUST_LIKE_NAMESPACE::detail {

/// An element up to this size is shifted in registers. A larger one is read by a run-time index,
/// which needs fewer registers, but may need the element in local memory.
inline constexpr std::size_t largest_element_in_registers = 128;

/// The fewest vectors that make a whole number both of elements and of lines.
template <class T>
inline constexpr unsigned vectors_per_period =
    sizeof(T) / std::gcd(sizeof(T), line_bytes) * (line_bytes / vector_bytes);

/// The `4 * Count` bytes that start `phase` bytes into an endless row of copies of `value`.
template <unsigned Count, class T>
THRUST_LIKE_INLINE words<Count> repeat(const T& value, unsigned phase) {
  constexpr auto size = static_cast<unsigned>(sizeof(T));
  const auto* element = &reinterpret_cast<const unsigned char&>(value);
  words<Count> row{};
  THRUST_LIKE_UNROLLED
  for (unsigned i = 0; i < 4 * Count; ++i) {
    row.at[i / 4] |= std::uint32_t{element[(phase + i) % size]} << 8 * (i % 4);
  }
  return row;
}

/// The vector at `offset` in a range filled with `value`. `offset` is a multiple of the element's
/// alignment or of 16, which spares the shifts by less.
template <class T, class Offset>
THRUST_LIKE_INLINE vector_words pattern_at(const T& value, Offset offset) {
  constexpr auto size = static_cast<unsigned>(sizeof(T));
  constexpr unsigned unit = smaller_of(alignment_of<T>, vector_bytes);
  const unsigned phase = static_cast<unsigned>(offset % size) / unit * unit;
  if constexpr (size <= largest_element_in_registers) {
    return detail::vector_at(detail::repeat<(size - 1) / 4 + 5>(value, 0), phase);
  } else {
    return detail::repeat<4>(value, phase);
  }
}

/// Writes the bytes of `value` to each of `count` elements.
template <class T, class Index>
THRUST_LIKE_INLINE void wide_fill(thread_place<Index> place, T* first, std::size_t count,
                                  const T& value) {
  constexpr unsigned alignment = alignment_of<T>;
  auto* to = reinterpret_cast<unsigned char*>(first);
  const auto split = split_range<vector_bytes, alignment>(to, count * sizeof(T));
  if constexpr (alignment < vector_bytes) {
    split.template for_each_edge<alignment>(place, [&](std::size_t at) {
      store_aligned<alignment>(to + at, detail::pattern_at(value, at));
    });
  }
  if (split.pieces == 0) return;

  // The body is written in rows that are a whole number of periods wide, so that a thread works
  // out one vector and stores it all the way down its column.
  constexpr unsigned period = vectors_per_period<T>;
  const Index columns = place.size < period ? period : place.size - place.size % period;
  THRUST_LIKE_ROLLED
  for (std::size_t next = place.rank; next < columns; next += place.size) {
    const thread_place<Index> unrotated{static_cast<Index>(next), columns};
    const Index column = rotate_to_boundary<line_bytes, alignment>(unrotated, to + split.head).rank;
    if (column >= split.pieces) continue;
    const auto vector = detail::pattern_at(
        value, split.head + static_cast<unsigned>(column % period) * vector_bytes);
    THRUST_LIKE_ROLLED
    for (std::size_t i = column; i < split.pieces; i += columns) {
      store_aligned<vector_bytes>(to + split.piece_offset(i), vector);
    }
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
