// block:: beside what a kernel would use in its place. A rate counts the bytes read from global
// memory plus those written to it. "1KiB_64t" is 1 KiB for each block of 64 threads, and "+a+b"
// gives the offsets of the source and the destination.
#include <benchmarks/block/methods.h>
#include <benchmarks/block/tiles.h>
#include <benchmarks/support/compare.h>
#include <thrust_like/block/copy.h>
#include <thrust_like/block/fill.h>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <utility>

namespace bench::tiles {
namespace {

namespace block = thrust_like::block;

constexpr int runs = 3;

/// `enqueue(destination, source)` starts one run.
template <class Enqueue>
void add_run(const std::string& name, const std::string& contender, std::size_t bytes,
             Enqueue enqueue) {
  const auto run = [enqueue] {
    const workbench& bench = workbench::get();
    return bench.time([&] { enqueue(bench.destination, bench.source); });
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the std::function owns it
  add("block/" + name, contender, bytes, [run] { return timed_run(run); }, {.runs = runs});
}

/// An aligned device memcpy that reads and writes `traffic` bytes in all.
void add_memcpy(const std::string& name, std::size_t traffic) {
  add_run(name, limit_prefix + "memcpy", traffic, [traffic](byte* to, const byte* from) {
    check(cudaMemcpyAsync(to, from, traffic / 2, cudaMemcpyDeviceToDevice));
  });
}

std::string shape_name(taker who, const job& work) {
  const std::string group = who == taker::warp ? "warp" : std::to_string(work.threads) + "t";
  return size_name(work.tile_bytes) + "_" + group +
         (who == taker::resident_block ? "_2_per_sm/+" : "/+") + std::to_string(work.from) + "+" +
         std::to_string(work.to);
}

template <class T, taker Taker, shared_end Shared>
struct copy_case {
  static constexpr std::size_t traffic = (Shared == shared_end::none ? 2 : 1) * total_bytes;
  static constexpr const char* memories = Shared == shared_end::none          ? "/global/"
                                          : Shared == shared_end::destination ? "/to_shared/"
                                                                              : "/from_shared/";
  job work;
  std::string name;

  copy_case(const std::string& verb, job shape)
      : work(shape), name(verb + memories + shape_name(Taker, shape)) {
    add_memcpy(name, traffic);
  }

  template <class Method>
  void enter(const std::string& contender) const {
    add_run(name, contender, traffic, [shape = work](byte* to, const byte* from) {
      launch<Method, T, Taker, Shared>(shape, to, from);
    });
  }
};

using offsets = std::initializer_list<std::pair<unsigned, unsigned>>;

template <class T, taker Taker, shared_end Shared, int TileBytes, int Threads>
void add_copies(offsets ends) {
  const char* elements = sizeof(T) == 1 ? "bytes" : sizeof(T) == 2 ? "shorts" : "floats";
  for (const auto& [from, to] : ends) {
    const copy_case<T, Taker, Shared> each(elements, {TileBytes, Threads, from, to});
    each.template enter<library>(ours);
    each.template enter<eight_or_one>("8-or-1");
    each.template enter<element_loop>("loop");
    each.template enter<groups_memcpy>("cg::memcpy_async");
    each.template enter<libcudacxx_memcpy>("cuda::memcpy_async");
    if constexpr (Taker != taker::warp) {
      each.template enter<cub_striped<Threads, TileBytes>>("cub striped");
      if constexpr (TileBytes % (16 * Threads) == 0) {
        if (from != 0 || to != 0) continue;
        each.template enter<cub_vectorized<Threads, TileBytes>>("cub vectorized");
      }
    }
  }
}

template <shared_end Shared>
void add_all_copies() {
  // No pair is odd at both ends and 2 apart modulo 4: cg::memcpy_async faults on those.
  const offsets any = {{0, 0}, {4, 0}, {1, 0}, {3, 3}, {5, 28}};
  const offsets odd = {{0, 0}, {1, 0}};
  const offsets whole = {{0, 0}, {4, 0}};
  add_copies<byte, taker::block, Shared, 16384, 256>(any);
  add_copies<byte, taker::resident_block, Shared, 16384, 256>(any);
  add_copies<byte, taker::block, Shared, 1024, 64>({{0, 0}, {1, 0}, {5, 28}});
  add_copies<byte, taker::warp, Shared, 256, 256>(odd);
  add_copies<float, taker::block, Shared, 16384, 256>(whole);
  add_copies<float, taker::resident_block, Shared, 16384, 256>(whole);
  add_copies<float, taker::block, Shared, 1024, 64>(whole);
  add_copies<float, taker::block, Shared, 1024, 256>({{0, 0}});
  add_copies<float, taker::warp, Shared, 256, 256>(whole);
  add_copies<float, taker::warp, Shared, 2048, 256>(whole);
}

/// Less usual sizes, blocks and elements.
template <shared_end Shared>
void add_other_shapes() {
  add_copies<byte, taker::block, Shared, 5000, 160>({{0, 0}, {1, 0}});
  add_copies<byte, taker::block, Shared, 32768, 256>({{0, 0}, {1, 0}});
  add_copies<short, taker::block, Shared, 6144, 128>({{0, 0}, {2, 0}});
  add_copies<float, taker::block, Shared, 3000, 96>({{0, 0}, {4, 0}});
  add_copies<float, taker::block, Shared, 40960, 512>({{0, 0}, {0, 4}});
}

template <class Method>
struct from_ints {
  template <class Group>
  __device__ static void run(const Group& group, float* to, const float* from, unsigned count) {
    Method::run(group, to, reinterpret_cast<const int*>(from), count);
  }
};

template <taker Taker>
void add_conversion() {
  const copy_case<float, Taker, shared_end::none> each("convert", {16384, 256});
  each.template enter<from_ints<library>>(ours);
  each.template enter<from_ints<element_loop>>("loop");
}

template <class Part, int Count>
struct record {
  Part parts[Count];
};

constexpr unsigned fill_tile_bytes = 24 << 10;  // a whole number of each element

template <class T, bool Library>
__global__ void fill_tiles(T* destination, unsigned count, T value) {
  T* first = destination + std::size_t{blockIdx.x} * count;
  if constexpr (Library) {
    block::fill(block::this_block(), first, first + count, value);
  } else {
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) first[i] = value;
    __syncthreads();
  }
}

template <class Part, int Count>
void add_fill() {
  using element = record<Part, Count>;
  element value{};
  for (int i = 0; i < Count; ++i) value.parts[i] = static_cast<Part>(0x9E3779B97F4A7C15 >> i);
  const std::string name = "fill/" + size_name(sizeof value);
  for (const auto& [contender, kernel] :
       {std::pair{ours, &fill_tiles<element, true>}, {"loop", &fill_tiles<element, false>}}) {
    add_run(name, contender, total_bytes, [value, fill = kernel](byte* to, const byte* /*from*/) {
      fill<<<total_bytes / fill_tile_bytes, 256>>>(reinterpret_cast<element*>(to),
                                                   fill_tile_bytes / sizeof value, value);
    });
  }
  add_run(name, limit_prefix + "memset", total_bytes,
          [](byte* to, const byte* /*from*/) { check(cudaMemsetAsync(to, 0x5A, total_bytes)); });
}

constexpr unsigned stage_floats = 4096;

/// Sums each tile from shared memory while the next one arrives.
template <bool Library>
__global__ void sum_tiles(float* sink, const float* source, unsigned count, unsigned tiles) {
  __shared__ __align__(16) float stages[2][stage_floats];
  const auto group = cg::this_thread_block();
  const auto start = [&](unsigned tile, unsigned stage) {
    const float* first = source + std::size_t{min(tile, tiles - 1)} * count;
    if constexpr (Library) {
      return block::copy_async(group, first, first + count, stages[stage]);
    } else {
      cg::memcpy_async(group, stages[stage], first, count * sizeof(float));
      return 0;
    }
  };
  float sum = 0;
  [[maybe_unused]] auto pending = start(blockIdx.x, 0);
  for (unsigned tile = blockIdx.x, stage = 0; tile < tiles; tile += gridDim.x, stage ^= 1) {
    const auto next = start(tile + gridDim.x, stage ^ 1);
    if constexpr (Library) {
      pending.wait();
    } else {
      cg::wait_prior<1>(group);
    }
    for (unsigned i = threadIdx.x; i < count; i += blockDim.x) sum += stages[stage][i];
    group.sync();
    pending = next;
  }
  if constexpr (Library) {
    pending.wait();
  } else {
    cg::wait(group);
  }
  sink[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

void add_pipeline(unsigned offset) {
  const std::string name = "copy_async/" + shape_name(taker::resident_block,
                                                      {stage_floats * sizeof(float), 256, offset});
  for (const auto& [contender, kernel] :
       {std::pair{ours, &sum_tiles<true>}, {"cg::memcpy_async", &sum_tiles<false>}}) {
    add_run(name, contender, total_bytes, [offset, sum = kernel](byte* to, const byte* from) {
      sum<<<resident_blocks(), 256>>>(reinterpret_cast<float*>(to),
                                      reinterpret_cast<const float*>(from + offset), stage_floats,
                                      total_bytes / sizeof(float) / stage_floats);
    });
  }
  add_memcpy(name, total_bytes);
}

[[maybe_unused]] const bool registered = [] {
  add_all_copies<shared_end::none>();
  add_all_copies<shared_end::destination>();
  add_other_shapes<shared_end::none>();
  add_other_shapes<shared_end::destination>();
  add_other_shapes<shared_end::source>();
  add_conversion<taker::block>();
  add_conversion<taker::resident_block>();
  add_fill<byte, 1>();
  add_fill<byte, 3>();
  add_fill<unsigned, 1>();
  add_fill<unsigned, 3>();
  add_fill<unsigned long long, 3>();
  add_fill<unsigned, 32>();
  add_pipeline(0);
  add_pipeline(4);
  return true;
}();

}  // namespace
}  // namespace bench::tiles
