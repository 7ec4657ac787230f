// The demo's work, the same on both device systems: up, through a kernel, down, and check.
#pragma once

#include <examples/demo/demo.h>
#include <thrust_like/block/copy.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdio>

namespace demo {

namespace tl = thrust_like;

inline constexpr std::size_t tile_bytes = 16384;

/// What one block does: moves its tile to shared memory, and from there to the output.
template <class Group>
THRUST_LIKE_HOST_DEVICE void move_tile(Group group, std::size_t tile, unsigned char* shared,
                                       const unsigned char* input, unsigned char* output,
                                       std::size_t size) {
  const std::size_t first = tile * tile_bytes;
  const std::size_t last = size - first < tile_bytes ? size : first + tile_bytes;
  unsigned char* shared_end = tl::block::copy(group, input + first, input + last, shared);
  tl::block::copy(group, shared, shared_end, output + first);
}

/// In GB/s, the median of several runs.
template <class Work>
double rate_of(std::size_t size, Work work) {
  std::array<double, 9> seconds{};
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    work();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  return static_cast<double>(size) / seconds[seconds.size() / 2] * 1e-9;
}

inline void print_row(const char* name, double upload, double download) {
  std::printf("  %-16s %8.2f %8.2f\n", name, upload, download);
}

/// `run_kernel(tiles, input, output, size)` calls `move_tile` for each tile and waits.
/// `time_peers()` prints their rows.
template <class Kernel, class Peers>
bool round_trip(const bytes& input, Kernel run_kernel, Peers time_peers) {
  const std::size_t size = input.size();
  tl::device_vector<unsigned char> uploaded(size), moved(size);
  bytes output(size);

  const double upload =
      rate_of(size, [&] { tl::copy(input.begin(), input.end(), uploaded.begin()); });
  const double kernel = rate_of(size, [&] {
    run_kernel((size + tile_bytes - 1) / tile_bytes, tl::raw_pointer_cast(uploaded.data()),
               tl::raw_pointer_cast(moved.data()), size);
  });
  const double download =
      rate_of(size, [&] { tl::copy(moved.begin(), moved.end(), output.begin()); });

  std::printf("\n  %-16s %8s %8s\n", "GB/s", "upload", "download");
  print_row("thrust_like", upload, download);
  time_peers();
  std::printf("\nblock::copy moved it through shared memory at %.1f GB/s.\n", kernel);
  return output == input;
}

}  // namespace demo
