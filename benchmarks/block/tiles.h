// The work that every contender does: a buffer far larger than the L2 cache, moved tile by tile.
#pragma once

#include <benchmarks/support/check.h>

#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include <cstddef>

namespace bench::tiles {

namespace cg = cooperative_groups;
using byte = unsigned char;

inline constexpr std::size_t total_bytes = std::size_t{384} << 20;
inline constexpr unsigned spare_bytes = 128;  // for the offsets

static __global__ void randomize(unsigned long long* data) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  unsigned long long bits = (i + 1) * 0x9E3779B97F4A7C15;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0xD6E8FEB86659FD93;
  data[i] = bits;
}

static __global__ void idle() { __nanosleep(30000); }

/// The buffers and events of the whole program, which last until it exits.
struct workbench {
  byte* source = nullptr;
  byte* destination = nullptr;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  int multiprocessors = 0;

  static const workbench& get() {
    static const workbench only;
    return only;
  }

  /// The seconds that the device spends on what `enqueue` gives it.
  template <class Enqueue>
  double time(Enqueue enqueue) const {
    // This keeps the device busy meanwhile, so that the launch's latency is not counted.
    idle<<<1, 1>>>();
    check(cudaEventRecord(start));
    enqueue();
    check(cudaGetLastError());
    check(cudaEventRecord(stop));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds * 1e-3;
  }

 private:
  workbench() {
    constexpr unsigned per_block = 256 * sizeof(unsigned long long);
    check(cudaMalloc(&source, total_bytes + per_block));
    check(cudaMalloc(&destination, total_bytes + spare_bytes));
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    randomize<<<total_bytes / per_block + 1, 256>>>(reinterpret_cast<unsigned long long*>(source));
  }
};

/// Who takes a tile: a block or a warp of a full grid, or a block that stays and takes many.
enum class taker { block, warp, resident_block };

/// Which end of a copy is in shared memory. The other, or both, are in global memory.
enum class shared_end { none, destination, source };

struct job {
  unsigned tile_bytes;
  unsigned threads;  // per block
  unsigned from = 0;
  unsigned to = 0;
};

inline unsigned resident_blocks() {
  return 2 * static_cast<unsigned>(workbench::get().multiprocessors);
}

/// Depends on a byte of `tile` that the compiler cannot foresee, so that no copy can be dropped.
/// `never` is above 255.
__device__ inline void consume(const byte* tile, unsigned index, unsigned never, byte* sink) {
  if (tile[index] == never) *sink = 0;
}

/// `Method::run(group, to, from, count)` moves one tile and ends with the group's barrier.
template <class Method, class T, taker Taker, shared_end Shared>
__global__ void move_tiles(byte* destination, const byte* source, job work, unsigned tiles) {
  extern __shared__ __align__(128) byte shared[];
  constexpr bool to_shared = Shared == shared_end::destination;
  const auto move = [&](const auto& group, unsigned tile, unsigned place_in_block) {
    const std::size_t at = std::size_t{tile} * work.tile_bytes;
    const unsigned room = place_in_block * work.tile_bytes;
    byte* to = to_shared ? shared + (room + work.to) : destination + at;
    // A shared source holds what earlier kernels left there: to fill it would be timed too.
    const byte* from = Shared == shared_end::source ? shared + (room + work.from) : source + at;
    Method::run(group, reinterpret_cast<T*>(to), reinterpret_cast<const T*>(from),
                work.tile_bytes / unsigned{sizeof(T)});
    if constexpr (to_shared) consume(to, group.thread_rank(), tiles, destination);
  };
  const auto block = cg::this_thread_block();
  if constexpr (Taker == taker::block) {
    move(block, blockIdx.x, 0);
  } else if constexpr (Taker == taker::warp) {
    const unsigned warp = threadIdx.x / 32;
    move(cg::tiled_partition<32>(block), blockIdx.x * (blockDim.x / 32) + warp, warp);
  } else {
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
      move(block, tile, 0);
      if constexpr (to_shared) block.sync();
    }
  }
}

template <class Method, class T, taker Taker, shared_end Shared>
void launch(job work, byte* destination, const byte* source) {
  const auto tiles = static_cast<unsigned>(total_bytes / work.tile_bytes);
  const unsigned per_block = Taker == taker::warp ? work.threads / 32 : 1;
  const unsigned blocks = Taker == taker::resident_block ? resident_blocks() : tiles / per_block;
  const unsigned shared_bytes =
      Shared == shared_end::none ? 0 : per_block * work.tile_bytes + spare_bytes;
  move_tiles<Method, T, Taker, Shared><<<blocks, work.threads, shared_bytes>>>(
      destination + work.to, source + work.from, work, tiles);
}

}  // namespace bench::tiles
