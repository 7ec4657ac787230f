// The verbs as whole kernels use them: pipelines, a grid as the group, and other iterators.
#include <testing/block/cuda_buffer.h>
#include <testing/block/sweep.h>
#include <testing/block/verbs.h>
#include <thrust_like/device_ptr.h>

#include <cooperative_groups.h>
#include <gtest/gtest.h>
#include <cuda/barrier>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace block_test {
namespace {

namespace cg = cooperative_groups;
namespace tl = thrust_like;

constexpr unsigned tile_bytes = 4096;

/// Reverses each tile, so that every byte is read by another thread than the one that copied it.
__global__ void reverse_tiles(const byte* source, unsigned tiles, byte* output) {
  __shared__ __align__(16) byte buffers[2][tile_bytes];
  const auto group = block::this_block();
  auto pending = block::copy_async(group, source, source + tile_bytes, buffers[0]);
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    const byte* first = source + (tile + 1) * tile_bytes;
    const byte* last = tile + 1 < tiles ? first + tile_bytes : first;
    auto next = block::copy_async(group, first, last, buffers[(tile + 1) % 2]);
    pending.wait();
    for (unsigned i = threadIdx.x; i < tile_bytes; i += blockDim.x) {
      output[tile * tile_bytes + i] = buffers[tile % 2][tile_bytes - 1 - i];
    }
    group.barrier();
    pending = std::move(next);  // NOLINT(performance-move-const-arg): as a user would write it
  }
  pending.wait();
}

TEST(BlockCopyAsync, DoubleBuffers) {
  constexpr unsigned tiles = 24;
  const auto data = random_bytes(std::size_t{tiles} * tile_bytes + 4);
  // The latency of pinned memory exposes a wait that returns early.
  const cuda_buffer<byte> source(data, memory::pinned);
  for (const int offset : {0, 4, 1}) {
    std::vector<byte> expected(data.begin() + offset, data.end() - 4 + offset);
    for (auto tile = expected.begin(); tile != expected.end(); tile += tile_bytes) {
      std::reverse(tile, tile + tile_bytes);
    }
    const cuda_buffer<byte> output{std::vector<byte>(expected.size())};
    reverse_tiles<<<1, 96>>>(source.get() + offset, tiles, output.get());
    finish_kernels();
    EXPECT_TRUE(output.read() == expected) << "from offset " << offset;
  }
}

constexpr int chain_length = 1000;

/// The least of an adaptor, whose elements are proxies.
struct backwards {
  tl::device_ptr<int> end;

  __device__ auto operator[](std::ptrdiff_t i) const { return end[-1 - i]; }
};

/// Each step reads what the one before it wrote, in another type or through another iterator.
__global__ void chain(tl::device_ptr<const int> source, tl::device_ptr<int> scratch,
                      tl::device_ptr<double> output) {
  __shared__ __align__(16) int first[chain_length];
  __shared__ __align__(16) int second[chain_length];
  const auto group = block::this_block();
  block::copy(group, source, source + chain_length, first);
  if (threadIdx.x == 0) first[chain_length / 2] = -1;
  group.barrier();
  block::trivial_copy(group, second, first, cuda::aligned_size_t<16>(sizeof first));
  group.barrier();
  const auto end = block::copy_n(group, second, chain_length, scratch);
  block::fill(group, scratch + 1, scratch + 100, short{7});
  block::copy_n(group, backwards{end}, chain_length, output);
}

TEST(BlockCopy, SeesWhatTheSameKernelWrote) {
  std::vector<int> values(chain_length);
  std::iota(values.begin(), values.end(), 1);
  const cuda_buffer<int> source(values);
  const cuda_buffer<int> scratch(chain_length);
  const cuda_buffer<double> output(chain_length);
  chain<<<1, 70>>>(tl::device_ptr<const int>(source.get()), tl::device_ptr<int>(scratch.get()),
                   tl::device_ptr<double>(output.get()));
  finish_kernels();
  values[chain_length / 2] = -1;
  std::fill(values.begin() + 1, values.begin() + 100, 7);
  EXPECT_EQ(output.read(), std::vector<double>(values.rbegin(), values.rend()));
}

__global__ void copy_there_and_on(const byte* source, std::size_t bytes, byte* middle,
                                  byte* output) {
  const auto grid = cg::this_grid();
  block::copy_n(grid, source, bytes, middle);
  block::copy_n(grid, middle, bytes, output, block::no_barrier);
}

TEST(BlockGrid, EndsWithTheGridsBarrier) {
  const auto data = random_bytes(1000003);
  const cuda_buffer<byte> source(data);
  const cuda_buffer<byte> middle(std::vector<byte>(data.size() + 77));
  const cuda_buffer<byte> output(data.size());
  const byte* from = source.get();
  std::size_t bytes = data.size();
  byte* through = middle.get() + 77;
  byte* to = output.get();
  void* arguments[] = {static_cast<void*>(&from), &bytes, static_cast<void*>(&through),
                       static_cast<void*>(&to)};
  check(cudaLaunchCooperativeKernel(copy_there_and_on, 8, 128, arguments));
  finish_kernels();
  EXPECT_TRUE(output.read() == data);
}

/// The whole grid, counted in 32 bits.
struct grid_context {
  __device__ unsigned thread_index() const { return blockIdx.x * blockDim.x + threadIdx.x; }
  __device__ unsigned block_dimension() const { return gridDim.x * blockDim.x; }
  __device__ void barrier() const {}
};

/// Calls `visit(i)` for each `i` below `count`, without the library.
template <class Visit>
__device__ void for_each_index(std::size_t count, Visit visit) {
  const grid_context grid;
  for (std::size_t i = grid.thread_index(); i < count; i += grid.block_dimension()) visit(i);
}

/// Differs between places that are 4 GiB apart.
__device__ byte scrambled(std::size_t i) { return static_cast<byte>(i * 0x9E3779B97F4A7C15 >> 56); }

enum class large_verb { copy, convert, fill };

__global__ void scramble(byte* data, std::size_t bytes) {
  for_each_index(bytes, [=](std::size_t i) { data[i] = scrambled(i); });
}

__global__ void run_large(large_verb verb, const byte* source, std::size_t bytes, byte* output) {
  if (verb == large_verb::copy) {
    block::copy_n(grid_context{}, source, bytes, output);
  } else if (verb == large_verb::convert) {
    block::copy_n(grid_context{}, source, bytes, reinterpret_cast<signed char*>(output));
  } else {
    auto* first = reinterpret_cast<record<3>*>(output);
    block::fill(grid_context{}, first, first + bytes / 3, record<3>{{1, 2, 3}});
  }
}

/// Checks the guard byte after the output too.
__global__ void check_large(large_verb verb, std::size_t bytes, const byte* output, int* wrong) {
  for_each_index(bytes + 1, [=](std::size_t i) {
    const byte value = verb == large_verb::fill ? static_cast<byte>(i % 3 + 1) : scrambled(i);
    if (output[i] != (i < bytes ? value : guard_value)) *wrong = 1;
  });
}

TEST(BlockGrid, WorksPastFourGiB) {
  constexpr std::size_t bytes = (std::size_t{1} << 32) + 3000002;
  static_assert(bytes % 3 == 0);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  if (free < 2 * bytes + (std::size_t{1} << 28)) GTEST_SKIP() << "needs 9 GiB of device memory";

  const cuda_buffer<byte> source(bytes);
  const cuda_buffer<byte> output(bytes + 16);
  scramble<<<2048, 256>>>(source.get(), bytes);
  for (const auto& [verb, offset] : {std::pair{large_verb::copy, 0},
                                     {large_verb::copy, 3},
                                     {large_verb::convert, 0},
                                     {large_verb::fill, 5}}) {
    const cuda_buffer<int> wrong(std::vector<int>{0});
    check(cudaMemset(output.get(), guard_value, bytes + 16));
    run_large<<<2048, 256>>>(verb, source.get(), bytes, output.get() + offset);
    check_large<<<2048, 256>>>(verb, bytes, output.get() + offset, wrong.get());
    finish_kernels();
    EXPECT_EQ(wrong.read()[0], 0) << "verb " << static_cast<int>(verb) << " at offset " << offset;
  }
}

}  // namespace
}  // namespace block_test
