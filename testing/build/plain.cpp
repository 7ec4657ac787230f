// All that a file can do on the CUDA system without nvcc. CI also builds this one with clang++.
#include <testing/support/device.h>
#include <thrust_like/thrust_like.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <iterator>
#include <list>
#include <sstream>
#include <vector>

#ifdef __CUDACC__
#error "this file is for a plain C++ compiler"
#endif

namespace {

using support::contents;
using numbers = std::vector<int>;

// Enough for the workers to take part.
constexpr std::size_t many = support::mib + 3;

TEST(PlainFile, VectorChangesAsAStandardOneDoes) {
  const auto edited = [](auto vector) {
    vector.push_back(4);
    vector.insert(vector.begin() + 1, 2, 9);
    vector.erase(vector.begin());
    vector.resize(8);
    vector[6] = vector[2];
    vector.back() += 5;
    vector.shrink_to_fit();
    return vector;
  };
  EXPECT_EQ(contents(edited(tl::device_vector<int>{1, 2, 3})), edited(numbers{1, 2, 3}));
}

TEST(PlainFile, CopiesWithAnyHostIterator) {
  const numbers sent = support::random_numbers<int>(many, 1);
  const std::deque<short> narrow(sent.begin(), sent.end());
  tl::device_vector<int> device(narrow.begin(), narrow.end());
  std::list<double> back;
  tl::copy(device.begin(), device.end(), std::back_inserter(back));
  EXPECT_TRUE(std::equal(back.begin(), back.end(), sent.begin(), sent.end()));

  using words = std::istream_iterator<int>;
  std::istringstream text("7 8 9");
  const auto end = tl::copy(words(text), words(), device.begin());
  EXPECT_EQ(support::read_back(device.data().get(), 3), (numbers{7, 8, 9}));
  EXPECT_EQ(end - device.begin(), 3);
}

TEST(PlainFile, FillsWithAPatternThatNoMemsetWrites) {
  using triple = std::array<int, 3>;
  tl::device_vector<triple> device(1001, triple{1, 2, 3});
  tl::fill_async(device.begin() + 1, device.end() - 1, triple{4, 5, 6}).get();
  std::vector<triple> expected(1001, triple{4, 5, 6});
  expected.front() = expected.back() = triple{1, 2, 3};
  EXPECT_EQ(contents(device), expected);
}

TEST(PlainFile, QueuesCopiesOnStreams) {
  const tl::stream up;
  const tl::stream down;
  const numbers sent = support::random_numbers<int>(many, 2);
  numbers back(many);
  tl::device_vector<int> device(tl::device.on(up), many, tl::no_init);
  const auto uploaded = tl::copy_async(tl::device.on(up), sent, device);
  tl::copy_async(tl::device.on(down).after(uploaded), device, back).get();
  EXPECT_TRUE(back == sent);
}

TEST(PlainFile, AnswersQueries) {
  const tl::device_vector<int> device(1);
  const tl::universal_vector<int> managed(1);
  EXPECT_EQ(tl::get_info<tl::info::memory_kind>(device.data()), tl::memory_kind::device);
  EXPECT_EQ(tl::get_info<tl::info::memory_kind>(managed.data()), tl::memory_kind::managed);
  EXPECT_GT(tl::get_info<tl::info::multiprocessor_count>(tl::current_device()), 0);
}

TEST(WithoutGpuPlainFile, WorksOnTheHost) {
  tl::host_vector<int> host(3);
  tl::copy_n(tl::counting_iterator<int>(5), 3, host.begin());
  EXPECT_EQ(contents(host), (numbers{5, 6, 7}));
}

}  // namespace
