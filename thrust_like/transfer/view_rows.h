// The loops by which one host thread copies a box: by rows, or by tiles if it has to transpose.
#pragma once

#include <thrust_like/system/host/cache_control.h>
#include <thrust_like/transfer/view_box.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstring>

namespace THRUST_LIKE_NAMESPACE::detail {

// The processor's own prefetcher loses track at gaps and at the end of each page. Asking further
// ahead hides more latency, until the core has no room for more misses.
inline constexpr std::size_t row_lookahead_bytes = 4 * kib;
// It does take over within a longer row, and rows that are closer together are one stream to it.
inline constexpr std::size_t max_prefetched_row_bytes = kib;
inline constexpr std::size_t min_prefetched_pitch = 32;
// Non-temporal stores save reading the target, but each row of them ends with a fence.
inline constexpr std::size_t min_uncached_row_bytes = 2 * kib;
// With fewer rows than this, the inner loop runs along a longer axis.
inline constexpr std::size_t min_inner_rows = 8;
// A tile has to stay in the nearest cache. A longer edge reads and writes more lines in a row.
inline constexpr std::size_t host_tile_bytes = 16 * kib;
inline constexpr std::size_t host_tile_edge = 64;

/// Where a box's elements are likely to be, and whether its target should stay out of the caches.
enum class row_caching { cached, cold, bypassed };

inline void prefetch_row(const std::byte* first, std::size_t bytes) {
  prefetch_lines(first, bytes);
  if (bytes > 16) __builtin_prefetch(first + bytes - 1, 0, 2);
}

/// How many bytes of which row to ask for, in each view.
struct row_lookahead {
  std::size_t rows = 0;
  std::size_t from_bytes = 0;
  std::size_t to_bytes = 0;

  /// Nothing for a view without gaps.
  std::size_t cover(std::ptrdiff_t stride, std::size_t row_bytes) {
    const std::size_t pitch = magnitude(stride);
    if (pitch <= row_bytes || pitch < min_prefetched_pitch) return 0;
    const std::size_t bytes = std::min(row_bytes, max_prefetched_row_bytes);
    rows = divide_up(row_lookahead_bytes, std::min(pitch, round_up(row_bytes, cache_line_bytes)));
    return bytes;
  }
};

/// Takes everything by value, since a store of bytes might change anything behind a reference.
template <class Move>
void move_rows(std::byte* to, const std::byte* from, view_axis rows, row_lookahead ahead,
               Move move) {
  std::size_t row = 0;
  if (ahead.rows > 0) {
    // It stops at the last row, as the next ones are another thread's.
    for (std::size_t asked = 0; asked < rows.extent; ++asked) {
      prefetch_row(from + times(asked, rows.from), ahead.from_bytes);
      prefetch_row(to + times(asked, rows.to), ahead.to_bytes);
      if (asked < ahead.rows) continue;
      move(to + times(row, rows.to), from + times(row, rows.from));
      ++row;
    }
  }
  for (; row < rows.extent; ++row) move(to + times(row, rows.to), from + times(row, rows.from));
}

/// Copies from `Bytes` to twice as many, by two moves whose size the compiler knows.
template <std::size_t Bytes>
struct short_move {
  std::size_t bytes;

  void operator()(std::byte* to, const std::byte* from) const {
    std::memcpy(to, from, Bytes);
    if (bytes > Bytes) std::memcpy(to + bytes - Bytes, from + bytes - Bytes, Bytes);
  }
};

/// Calls `use(move)` with the best way to copy a row of `bytes`.
template <std::size_t Bytes = 1, class Use>
void with_byte_move(std::size_t bytes, bool uncached, const Use& use) {
  if constexpr (Bytes <= cache_line_bytes) {
    if (bytes < 2 * Bytes) return use(short_move<Bytes>{bytes});
    detail::with_byte_move<2 * Bytes>(bytes, uncached, use);
  } else {
    use([=](std::byte* to, const std::byte* from) {
      if (uncached) return uncached_copy(to, from, bytes);
      std::memcpy(to, from, bytes);
    });
  }
}

/// Copies `run` adjacent elements at each position of `box`, in order.
template <class From, class To>
void copy_runs(view_box box, std::size_t run, row_caching caching) {
  unsigned inner = 0;
  for (unsigned index = 1; index < box.rank && box.axes[inner].extent < min_inner_rows; ++index) {
    if (box.axes[index].extent > box.axes[inner].extent) inner = index;
  }
  const view_axis rows = box.take(inner);
  const bool uncached = std::same_as<From, To> && caching == row_caching::bypassed &&
                        run * sizeof(To) >= min_uncached_row_bytes;
  row_lookahead ahead;
  if (caching != row_caching::cached) {
    ahead.from_bytes = ahead.cover(rows.from, run * sizeof(From));
    if (!uncached) ahead.to_bytes = ahead.cover(rows.to, run * sizeof(To));
  }

  const auto copy_with = [&](auto move) {
    detail::for_each_position(box, [&](std::byte* to, const std::byte* from) {
      detail::move_rows(to, from, rows, ahead, move);
    });
  };
  if constexpr (std::same_as<From, To>) {
    detail::with_byte_move<alignof(To)>(run * sizeof(To), uncached, copy_with);
  } else {
    copy_with([run](std::byte* to, const std::byte* from) {
      for (std::size_t at = 0; at < run; ++at) {
        detail::assign_one(reinterpret_cast<To*>(to)[at], reinterpret_cast<const From*>(from)[at]);
      }
    });
  }
}

/// As `copy_runs`, for a source that is closest along the axis `across`, and a target along the
/// first. Each tile is read into a buffer and written from there, so that either view is walked in
/// its own order. Without one, rows a power of two apart would evict each other from the cache.
template <class From, class To>
void transpose_runs(view_box box, std::size_t run, unsigned across_index) {
  const view_axis across = box.take(across_index);
  const view_axis along = box.take(0);
  const std::size_t cell = run * sizeof(From);
  const std::size_t cells = host_tile_bytes / cell;
  std::size_t edge = host_tile_edge;
  while (edge * edge > cells) edge /= 2;
  const std::size_t width = std::min(across.extent, cells / std::min(along.extent, edge));
  const std::size_t height = cells / width;
  alignas(cache_line_bytes) std::byte buffer[host_tile_bytes];

  const auto copy_tile = [&](view_box corner, std::size_t rows, std::size_t columns) {
    view_box in{corner.from, buffer, 0, {}};
    in.add({run, sizeof(From), sizeof(From)});
    in.add({columns, across.from, times(cell, 1)});
    in.add({rows, along.from, times(columns * cell, 1)});
    in = in.in_order_of(target_end);
    const std::size_t read_run = in.take_run(sizeof(From), sizeof(From));
    detail::copy_runs<From, From>(in, read_run, row_caching::cold);

    const std::size_t written =
        std::min((rows - 1) * magnitude(along.to) + 1, max_prefetched_row_bytes);
    for (std::size_t column = 0; column < columns && rows >= min_inner_rows; ++column) {
      prefetch_row(corner.to + times(column, across.to), written);
    }
    view_box out{buffer, corner.to, 0, {}};
    out.add({rows, times(columns * cell, 1), along.to});
    out.add({columns, times(cell, 1), across.to});
    detail::copy_runs<From, To>(out, run, row_caching::cached);
  };
  detail::for_each_position(box, [&](std::byte* to, const std::byte* from) {
    for (std::size_t column = 0; column < across.extent; column += width) {
      for (std::size_t row = 0; row < along.extent; row += height) {
        view_box corner{from, to, 0, {}};
        corner.advance(across, column);
        corner.advance(along, row);
        copy_tile(corner, std::min(height, along.extent - row),
                  std::min(width, across.extent - column));
      }
    }
  });
}

/// The axis along which the source of a box of runs is closest, if its lines would otherwise be
/// fetched more than once. Else zero.
inline unsigned transposed_axis(const view_box& box, std::size_t run_bytes) {
  return run_bytes < cache_line_bytes ? box.fastest(source_end) : 0;
}

/// The views must not overlap.
template <class From, class To>
void copy_box_on_host(const view_box& any_order, row_caching caching) {
  view_box box = any_order.in_order_of(target_end);
  const std::size_t run = box.take_run(sizeof(From), sizeof(To));
  if (const unsigned across = transposed_axis(box, run * sizeof(From))) {
    return detail::transpose_runs<From, To>(box, run, across);
  }
  detail::copy_runs<From, To>(box, run, caching);
}

/// How many consecutive elements of `box` hold whole tiles: one, unless it transposes. A thread
/// that took fewer would use only a part of each line in one of the views.
template <class From, class To>
std::size_t band_of(view_box box) {
  std::size_t band = box.take_run(sizeof(From), sizeof(To));
  const unsigned across = std::max(box.fastest(source_end), box.fastest(target_end));
  if (across == 0 || band * sizeof(From) >= cache_line_bytes) return 1;
  for (unsigned index = 0; index < across; ++index) band *= box.axes[index].extent;
  return band * std::min(box.axes[across].extent, host_tile_edge);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
