// `gather` and `scatter`, with their ranges in any systems.
#include <testing/support/placed.h>
#include <thrust_like/gather.h>
#include <thrust_like/iterator/counting_iterator.h>
#include <thrust_like/scatter.h>

#include <iterator>
#include <list>
#include <numeric>

namespace {

using namespace support;

/// Distinct indices into a table of twice as many elements.
std::vector<unsigned> random_map(trial at) {
  std::vector<unsigned> map(2 * at.count);
  std::iota(map.begin(), map.end(), 0U);
  std::shuffle(map.begin(), map.end(), std::mt19937_64(at.seed));
  map.resize(at.count);
  return map;
}

template <class Table, class Other>
void check(std::uint64_t seed, auto... policy) {
  for_random_trials(seed, [&](trial at) {
    const std::vector<unsigned> indices = random_map(at);
    auto values = random_numbers<int>(2 * at.count, at.seed);
    auto expected = guarded<int>(at);
    const auto map = placed<Table>(indices);
    auto table = placed<Table>(values);
    auto other = placed<Other>(expected);

    std::transform(indices.begin(), indices.end(), expected.begin() + at.to,
                   [&](unsigned index) { return values[index]; });
    const auto end =
        tl::gather(policy..., map.begin(), map.end(), table.cbegin(), other.begin() + at.to);
    EXPECT_EQ(end - other.begin(), at.to + at.length());
    EXPECT_TRUE(contents(other) == expected);

    auto source = expected.begin() + at.from;
    for (const unsigned index : indices) values[index] = *source++;
    const auto first = other.cbegin() + at.from;
    tl::scatter(policy..., first, first + at.length(), map.begin(), table.begin());
    EXPECT_TRUE(contents(table) == values);
  });
}

TEST(GatherScatter, OnTheHost) { check<on_host, on_host>(1); }
TEST(GatherScatter, OnTheDevice) { check<on_device, on_device>(2); }
TEST(GatherScatter, ATableOnTheHost) { check<on_host, on_device>(3); }
TEST(GatherScatter, ATableOnTheDevice) { check<on_device, on_host>(4); }
TEST(GatherScatter, HostRangesUnderADevicePolicy) { check<on_host, on_host>(5, tl::device); }

TEST(GatherScatter, MapsThatAreWalkedOrCounted) {
  std::vector<int> table = {10, 11, 12, 13};
  const std::list<int> map = {3, 0, 3};
  tl::device_vector<int> device(3);
  tl::gather(map.begin(), map.end(), table.begin(), device.begin());
  EXPECT_EQ(contents(device), (std::vector{13, 10, 13}));

  const tl::counting_iterator<int> counted(1);
  std::vector<int> appended;
  tl::gather(counted, counted + 2, device.begin(), std::back_inserter(appended));
  EXPECT_EQ(appended, (std::vector{10, 13}));

  tl::scatter(counted, counted + 3, map.begin(), table.begin());
  EXPECT_EQ(table, (std::vector{2, 11, 12, 3})) << "the host leaves the last value";
}

TEST(GatherScatter, BarePointersUnderADevicePolicy) {
  const tl::device_vector<int> map = {2, 0, 1}, values = {7, 8, 9};
  tl::device_vector<int> out(3);
  const int* indices = map.data().get();
  const int* first = values.data().get();
  tl::gather(tl::device, indices, indices + 3, first, out.data().get());
  EXPECT_EQ(contents(out), (std::vector{9, 7, 8}));
  tl::scatter(tl::device, first, first + 3, indices, out.data().get());
  EXPECT_EQ(contents(out), (std::vector{8, 9, 7}));
}

TEST(GatherScatter, EmptyRangesTouchNothing) {
  const tl::device_ptr<int> none;
  EXPECT_EQ(tl::gather(none, none, none, none), none);
  tl::scatter(none, none, none, none);
}

}  // namespace
