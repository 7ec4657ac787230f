// The sweep on the host, where ASan, UBSan and TSan check each access.
#include <testing/block/host_group.h>
#include <testing/block/sweep.h>
#include <testing/block/verbs.h>

#include <gtest/gtest.h>
#include <sanitizer/asan_interface.h>

#include <cstddef>
#include <memory>
#include <new>
#include <thread>
#include <vector>

namespace block_test {
namespace {

constexpr std::align_val_t line{slot_alignment};
constexpr auto release = [](byte* memory) { ::operator delete(memory, line); };
using buffer = std::unique_ptr<byte, decltype(release)>;

buffer allocate(std::size_t bytes) {
  return buffer(static_cast<byte*>(::operator new(bytes, line)));
}

template <class Verb, class Index>
void run_sweep(Index threads, unsigned thinning) {
  using element = typename Verb::element;
  const sweep plan = make_sweep<Verb>(static_cast<unsigned>(threads), thinning);
  std::vector<buffer> sources;
  for (unsigned i = 0; i < 16; ++i) {
    sources.push_back(allocate(plan.allocation_bytes(i)));
    std::copy_n(plan.data.begin(), plan.allocation_bytes(i), sources.back().get());
  }
  const buffer output = allocate(plan.expected.size());
  std::fill_n(output.get(), plan.expected.size(), guard_value);

  for (const trial& each : plan.trials) {
    const byte* source = sources[each.allocation].get();
    const auto* first = reinterpret_cast<const element*>(source + each.from);
    auto* out = reinterpret_cast<element*>(output.get() + each.slot + each.to);
    ASAN_POISON_MEMORY_REGION(source, each.from);
    as_each_thread(threads, [&](auto& group) {
      Verb::run(group, first, each.end_from(first), out);
      ASSERT_EQ(group.barriers, 1);
    });
    ASAN_UNPOISON_MEMORY_REGION(source, each.from);
  }
  EXPECT_TRUE(plan.matches(output.get())) << "with " << threads << " threads";
}

template <class Verb>
class BlockSweep : public testing::Test {};

struct alignas(16) quad : record<4, int> {};

using verbs =
    testing::Types<copy_verb<byte>, copy_verb<short>, copy_verb<record<3>>, copy_verb<int>,
                   copy_verb<long long>, copy_verb<quad>, copy_verb<accumulator>, convert_verb,
                   async_verb<int>, trivial_verb<byte, std::size_t>,
                   trivial_verb<int, aligned_size<4>>, trivial_verb<quad, aligned_size<16>>,
                   fill_verb<byte>, fill_verb<record<2>>, fill_verb<record<3>>, fill_verb<int>,
                   fill_verb<record<3, int>>, fill_verb<quad>, fill_verb<record<3, long long>>,
                   fill_verb<record<37>>, fill_verb<record<128>>, fill_verb<record<67, short>>,
                   fill_verb<accumulator>>;
TYPED_TEST_SUITE(BlockSweep, verbs, );

TYPED_TEST(BlockSweep, MatchesTheStandardLibrary) {
  for (const int threads : {1, 3, 8, 33}) run_sweep<TypeParam>(threads, 1);
  run_sweep<TypeParam>(257, 8);
}

TEST(BlockSweepWideIndex, MatchesTheStandardLibrary) {
  run_sweep<copy_verb<byte>>(std::size_t{13}, 1);
  run_sweep<fill_verb<record<3>>>(std::size_t{29}, 1);
}

// Typed pointers prove the alignment of the ends, and nothing of the size.
TEST(BlockTrivialCopy, CopiesPartOfAnElement) {
  const auto data = random_bytes(256);
  for (std::size_t bytes = 0; bytes < 100; ++bytes) {
    for (const std::size_t from : {0U, 8U}) {
      std::vector<byte> output(data.size(), guard_value);
      auto expected = output;
      std::copy_n(data.data() + from, bytes, expected.data());
      as_each_thread(5, [&](host_group& group) {
        block::trivial_copy(group, reinterpret_cast<double*>(output.data()),
                            reinterpret_cast<const double*>(data.data() + from), bytes);
        ASSERT_EQ(group.barriers, 0);
      });
      ASSERT_EQ(output, expected) << bytes << " bytes from " << from;
    }
  }
}

// ASan cannot poison the first bytes of an aligned eight. TSan sees a read of them as a race.
TEST(BlockTrivialCopy, LeavesTheBytesNextToItsSourceToOtherThreads) {
  constexpr std::size_t bytes = 100;
  for (std::size_t from = 16; from < 32; ++from) {
    for (std::size_t to = 0; to < 16; ++to) {
      auto source = random_bytes(bytes + 48);
      std::vector<byte> output(bytes + 16);
      const std::jthread neighbour([&] { source[from - 1] = source[from + bytes] = 0; });
      block::trivial_copy(host_group{0, 1}, &output[to], &source[from], bytes);
      ASSERT_TRUE(std::equal(&output[to], &output[to] + bytes, &source[from]));
    }
  }
}

}  // namespace
}  // namespace block_test
