// The ways in which a group can copy one tile. Each ends with the group's barrier.
#pragma once

#include <benchmarks/block/tiles.h>
#include <thrust_like/block/copy.h>

#include <cooperative_groups/memcpy_async.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>
#include <cuda/pipeline>

#include <cstdint>

namespace bench::tiles {

struct library {
  template <class Group, class To, class From>
  __device__ static void run(const Group& group, To* to, const From* from, unsigned count) {
    thrust_like::block::copy_n(group, from, count, to);
  }
};

struct element_loop {
  template <class Group, class To, class From>
  __device__ static void run(const Group& group, To* to, const From* from, unsigned count) {
    for (unsigned i = group.thread_rank(); i < count; i += group.size()) to[i] = from[i];
    group.sync();
  }
};

/// Words of 8 bytes when both ends and the size allow them, and single bytes otherwise.
struct eight_or_one {
  template <class Group, class T>
  __device__ static void run(const Group& group, T* to, const T* from, unsigned count) {
    const unsigned bytes = count * unsigned{sizeof(T)};
    const auto bits = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from);
    if ((bits | bytes) % 8 == 0) {
      element_loop::run(group, reinterpret_cast<std::uint64_t*>(to),
                        reinterpret_cast<const std::uint64_t*>(from), bytes / 8);
    } else {
      element_loop::run(group, reinterpret_cast<byte*>(to), reinterpret_cast<const byte*>(from),
                        bytes);
    }
  }
};

struct groups_memcpy {
  template <class Group, class T>
  __device__ static void run(const Group& group, T* to, const T* from, unsigned count) {
    cg::memcpy_async(group, to, from, count * sizeof(T));
    cg::wait(group);
  }
};

struct libcudacxx_memcpy {
  template <class Group, class T>
  __device__ static void run(const Group& group, T* to, const T* from, unsigned count) {
    auto pipeline = cuda::make_pipeline();
    pipeline.producer_acquire();
    cuda::memcpy_async(group, to, from, count * sizeof(T), pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    pipeline.consumer_release();
    group.sync();
  }
};

/// CUB needs the sizes of the block and the tile at compile time, which the others go without.
template <int Threads, int TileBytes>
struct cub_striped {
  template <class Group, class T>
  __device__ static void run(const Group& group, T* to, const T* from, unsigned /*count*/) {
    constexpr int count = TileBytes / int{sizeof(T)};
    constexpr int per_thread = (count + Threads - 1) / Threads;
    cub::BlockLoad<T, Threads, per_thread, cub::BLOCK_LOAD_STRIPED> loader;
    cub::BlockStore<T, Threads, per_thread, cub::BLOCK_STORE_STRIPED> storer;
    T items[per_thread];
    if constexpr (count % Threads == 0) {
      loader.Load(from, items);
      storer.Store(to, items);
    } else {
      loader.Load(from, items, count);
      storer.Store(to, items, count);
    }
    group.sync();
  }
};

/// For 16-aligned ends only. It loads rows of one vector per thread, so that they coalesce.
template <int Threads, int TileBytes>
struct cub_vectorized {
  template <class Group, class T>
  __device__ static void run(const Group& group, T* to, const T* from, unsigned /*count*/) {
    constexpr int rows = TileBytes / Threads / 16;
    using word = unsigned;
    word items[rows][4];
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      cub::BlockLoad<word, Threads, 4, cub::BLOCK_LOAD_VECTORIZE>().Load(
          reinterpret_cast<const word*>(from) + row * Threads * 4, items[row]);
    }
    for (std::ptrdiff_t row = 0; row < rows; ++row) {
      cub::BlockStore<word, Threads, 4, cub::BLOCK_STORE_VECTORIZE>().Store(
          reinterpret_cast<word*>(to) + row * Threads * 4, items[row]);
    }
    group.sync();
  }
};

}  // namespace bench::tiles
