// `memmove` between host ranges that overlap, in pieces that any threads may take in any order.
#pragma once

#include <thrust_like/transfer/host_work.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>

namespace THRUST_LIKE_NAMESPACE::detail {

// Rounds go one after another, which bounds a piece and the scratch memory.
inline constexpr std::size_t shift_round_bytes = 32 * mib;
// Narrower columns would be over before a core's prefetcher had found them.
inline constexpr std::size_t min_column_bytes = 4 * kib;
inline constexpr std::size_t least_columns = 16;
// The caller copies the edges alone, so they are a small part of their slices.
inline constexpr std::size_t edges_per_slice = 32;

/// The offset of the run that follows `done` bytes, from the end that the data moves toward.
inline std::size_t next_run(const std::byte* to, const std::byte* from, std::size_t bytes,
                            std::size_t done, std::size_t run) {
  return to < from ? done : bytes - done - run;
}

/// For a long shift. Seen as rows of that length, each byte stays in its column.
inline void shift_by_columns(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t shift = bytes_apart(to, from);
  const std::size_t width = std::clamp(shift / 64, min_column_bytes, host_grain_bytes);
  detail::parallel_for(std::min(shift, bytes), width, [&](std::size_t left, std::size_t columns) {
    for (std::size_t done = left; done < bytes; done += shift) {
      const std::size_t run = std::min(columns, bytes - done);
      const std::size_t at = next_run(to, from, bytes, done, run);
      std::memcpy(to + at, from + at, run);
    }
  });
}

/// For a short shift. Each slice's last bytes are overwritten by the next slice, so they are saved.
inline void shift_by_slices(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t shift = bytes_apart(to, from);
  const std::size_t slice = std::max(host_grain_bytes, edges_per_slice * shift);
  const std::unique_ptr<std::byte[]> edges(new (std::nothrow)
                                               std::byte[divide_up(bytes, slice) * shift]);
  if (!edges) return static_cast<void>(std::memmove(to, from, bytes));

  struct saved_edge {
    std::size_t at, length;
    std::byte* saved;
  };
  const auto edge_of = [&](std::size_t done, std::size_t run) {
    const std::size_t length = std::min(shift, run);
    return saved_edge{next_run(to, from, bytes, done + run - length, length), length,
                      &edges[done / slice * shift]};
  };
  for (std::size_t done = 0; done < bytes; done += slice) {
    const auto edge = edge_of(done, std::min(slice, bytes - done));
    std::memcpy(edge.saved, from + edge.at, edge.length);
  }
  detail::parallel_for(bytes, slice, [&](std::size_t done, std::size_t run) {
    const auto edge = edge_of(done, run);
    const std::size_t at = next_run(to, from, bytes, done, run - edge.length);
    std::memmove(to + at, from + at, run - edge.length);
    std::memcpy(to + edge.at, edge.saved, edge.length);
  });
}

/// `memmove`, with the workers' help if it is large.
inline void shift_on_host(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (to == from) return;
  if (!worth_sharing(bytes)) return static_cast<void>(std::memmove(to, from, bytes));
  const bool long_shift = bytes_apart(to, from) >= least_columns * min_column_bytes;
  for (std::size_t done = 0; done < bytes; done += shift_round_bytes) {
    const std::size_t run = std::min(shift_round_bytes, bytes - done);
    const std::size_t at = next_run(to, from, bytes, done, run);
    (long_shift ? shift_by_columns : shift_by_slices)(to + at, from + at, run);
  }
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
