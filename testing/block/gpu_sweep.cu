// The sweep on the GPU, one block per trial: every pairing of memories and every kind of group.
#include <testing/block/cuda_buffer.h>
#include <testing/block/sweep.h>
#include <testing/block/verbs.h>

#include <cooperative_groups.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace block_test {
namespace {

namespace cg = cooperative_groups;

// Each kind makes the calling thread's group. A `width` of zero means the whole block.

struct whole_block {
  static constexpr unsigned width = 0;
  __device__ static auto make() { return block::this_block(); }
};

struct one_warp {
  static constexpr unsigned width = 32;
  __device__ static auto make() { return block::this_warp(); }
};

struct cooperative_block {
  static constexpr unsigned width = 0;
  __device__ static auto make() { return cg::this_thread_block(); }
};

struct cooperative_tile {
  static constexpr unsigned width = 8;
  __device__ static auto make() { return cg::tiled_partition<width>(cg::this_thread_block()); }
};

/// A user's own type: it cannot be copied, and counts backwards in 64 bits.
struct own_context {
  static constexpr unsigned width = 0;
  __device__ static own_context make() { return {}; }

  own_context() = default;
  own_context(const own_context&) = delete;
  __device__ std::size_t thread_index() const { return blockDim.x - 1 - threadIdx.x; }
  __device__ std::size_t block_dimension() const { return blockDim.x; }
  __device__ void barrier() { __syncthreads(); }
};

struct sweep_arguments {
  const trial* trials;
  const byte* sources[16];
  byte* output;
  unsigned source_room;  // in shared memory, before the slot
};

template <class Verb, class Kind, bool FromShared, bool ToShared>
__global__ void __launch_bounds__(1024) sweep_kernel(const sweep_arguments arguments) {
  using element = typename Verb::element;
  extern __shared__ __align__(16) byte staging[];
  const trial mine = arguments.trials[blockIdx.x];
  const unsigned thread = cg::this_thread_block().thread_rank();
  const unsigned threads = cg::this_thread_block().size();

  const byte* source = arguments.sources[mine.allocation] + mine.from;
  byte* const staged_source = staging + 16 + mine.from % 16;
  byte* const staged_slot = staging + arguments.source_room;
  byte* const slot = arguments.output + mine.slot;
  if constexpr (FromShared) {
    for (unsigned i = thread; i < mine.bytes; i += threads) staged_source[i] = source[i];
    source = staged_source;
  }
  if constexpr (ToShared) {
    for (unsigned i = thread; i < mine.slot_bytes; i += threads) staged_slot[i] = guard_value;
  }
  __syncthreads();

  // The groups of a block take the trials in turn, a partial last one included.
  auto group = Kind::make();
  const unsigned width = Kind::width == 0 ? threads : Kind::width;
  const unsigned leader = blockIdx.x % ((threads + width - 1) / width) * width;
  const unsigned members = min(width, threads - leader);
  if (thread < leader || thread >= leader + members) return;
  const unsigned backwards = leader + members - 1 - thread;

  // Racecheck reports a read of either neighbour of the source as a race with this.
  if (FromShared && backwards == 0) staged_source[-1] = staged_source[mine.bytes] = 0;

  const auto* first = reinterpret_cast<const element*>(source);
  Verb::run(group, first, mine.end_from(first),
            reinterpret_cast<element*>((ToShared ? staged_slot : slot) + mine.to));

  // Only the verb's own barrier comes between its writes and these reads.
  if constexpr (ToShared) {
    for (unsigned i = backwards; i < mine.slot_bytes; i += members) slot[i] = staged_slot[i];
  }
}

/// The parameter is the sweep's thinning.
class BlockSweep : public testing::TestWithParam<unsigned> {
 protected:
  template <class Verb, memory From, memory To, class Kind = whole_block>
  static testing::AssertionResult passes(dim3 shape = 33) {
    constexpr bool from_shared = From == memory::shared;
    constexpr bool to_shared = To == memory::shared;
    return launch<Verb>(sweep_kernel<Verb, Kind, from_shared, to_shared>, From, To, shape,
                        Kind::width == 0 ? shape.x * shape.y * shape.z : Kind::width);
  }

 private:
  template <class Verb>
  static testing::AssertionResult launch(void (*kernel)(sweep_arguments), memory from, memory to,
                                         dim3 shape, unsigned members) {
    constexpr unsigned most_bytes = 20000;  // two of them fit in any GPU's shared memory
    // Large groups have long trials, so they get fewer.
    const sweep plan = make_sweep<Verb>(members, GetParam() * (members > 64 ? 4 : 1), most_bytes);
    const cuda_buffer<trial> trials(plan.trials);
    const cuda_buffer<byte> output(std::vector<byte>(plan.expected.size(), guard_value), to);
    const auto source_room = static_cast<unsigned>(plan.data.size() + 32);
    sweep_arguments arguments{trials.get(), {}, output.get(), source_room};
    std::vector<cuda_buffer<byte>> sources;
    for (unsigned i = 0; i < 16; ++i) {
      sources.emplace_back(plan.data.data(), plan.allocation_bytes(i), from);
      arguments.sources[i] = sources.back().get();
    }
    unsigned slot_room = 0;
    for (const trial& each : plan.trials) slot_room = std::max(slot_room, each.slot_bytes);

    const auto blocks = static_cast<unsigned>(plan.trials.size());
    kernel<<<blocks, shape, source_room + slot_room>>>(arguments);
    finish_kernels();
    return plan.matches(output.read().data());
  }
};

INSTANTIATE_TEST_SUITE_P(, BlockSweep, testing::Values(1, 24), [](const auto& thinning) {
  return std::string(thinning.param == 1 ? "full" : "thin");
});

constexpr memory global = memory::global;
constexpr memory shared = memory::shared;
constexpr memory pinned = memory::pinned;
using copy_bytes = copy_verb<byte>;

TEST_P(BlockSweep, CopiesBetweenAnyTwoMemories) {
  EXPECT_TRUE((passes<copy_bytes, global, global>()));
  EXPECT_TRUE((passes<copy_bytes, global, shared>()));
  EXPECT_TRUE((passes<copy_bytes, global, pinned>()));
  EXPECT_TRUE((passes<copy_bytes, shared, global>()));
  EXPECT_TRUE((passes<copy_bytes, shared, shared>()));
  EXPECT_TRUE((passes<copy_bytes, shared, pinned>()));
  EXPECT_TRUE((passes<copy_bytes, pinned, global>()));
  EXPECT_TRUE((passes<copy_bytes, pinned, shared>()));
  EXPECT_TRUE((passes<copy_bytes, pinned, pinned>()));
}

TEST_P(BlockSweep, CopiesOtherElements) {
  EXPECT_TRUE((passes<copy_verb<short>, global, global>()));
  EXPECT_TRUE((passes<copy_verb<short>, global, shared>()));
  EXPECT_TRUE((passes<copy_verb<int>, global, global>()));
  EXPECT_TRUE((passes<copy_verb<int>, global, shared>()));
  EXPECT_TRUE((passes<copy_verb<long long>, global, shared>()));
  EXPECT_TRUE((passes<copy_verb<long long>, shared, global>()));
  EXPECT_TRUE((passes<copy_verb<accumulator>, global, shared>()));
  EXPECT_TRUE((passes<convert_verb, global, shared>()));
  EXPECT_TRUE((passes<trivial_verb<int4, aligned_size<16>>, global, shared>()));
}

TEST_P(BlockSweep, CopiesAsynchronously) {
  EXPECT_TRUE((passes<async_verb<byte>, global, shared>()));
  EXPECT_TRUE((passes<async_verb<int>, global, shared>()));
  EXPECT_TRUE((passes<async_verb<int>, pinned, shared>()));
  EXPECT_TRUE((passes<async_verb<long long>, global, shared>(1)));
  EXPECT_TRUE((passes<async_verb<int>, global, global>()));
  EXPECT_TRUE((passes<async_verb<int>, shared, shared>()));
}

TEST_P(BlockSweep, Fills) {
  EXPECT_TRUE((passes<fill_verb<byte>, global, global>()));
  EXPECT_TRUE((passes<fill_verb<record<3>>, global, shared>()));
  EXPECT_TRUE((passes<fill_verb<record<3, int>>, global, pinned>()));
  EXPECT_TRUE((passes<fill_verb<record<3, long long>>, global, global>(7)));
  EXPECT_TRUE((passes<fill_verb<record<37>>, global, global>()));
  EXPECT_TRUE((passes<fill_verb<record<67, short>>, global, global>()));
}

TEST_P(BlockSweep, WorksInAnyGroup) {
  EXPECT_TRUE((passes<copy_bytes, global, shared>(1)));
  EXPECT_TRUE((passes<copy_bytes, global, global>(3)));
  EXPECT_TRUE((passes<copy_bytes, global, shared>({5, 3, 2})));
  EXPECT_TRUE((passes<async_verb<byte>, global, shared, one_warp>({5, 3, 3})));
  EXPECT_TRUE((passes<async_verb<int>, global, shared, cooperative_block>({6, 7})));
  EXPECT_TRUE((passes<async_verb<int>, global, shared, cooperative_tile>(32)));
  EXPECT_TRUE((passes<async_verb<int>, global, shared, own_context>(45)));
}

TEST_P(BlockSweep, WorksInLargeBlocks) {
  EXPECT_TRUE((passes<copy_bytes, global, global>(256)));
  EXPECT_TRUE((passes<copy_bytes, global, global>({16, 8, 8})));
  EXPECT_TRUE((passes<async_verb<int>, global, shared>(1024)));
  EXPECT_TRUE((passes<fill_verb<record<3>>, global, shared>(1000)));
}

}  // namespace
}  // namespace block_test
