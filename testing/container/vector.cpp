#include <testing/support/device.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/host_vector.h>

#include <array>
#include <atomic>
#include <cmath>
#include <list>
#include <map>
#include <memory_resource>
#include <numeric>
#include <random>
#include <sstream>
#include <string>

namespace {

using namespace support;

static_assert(std::is_nothrow_move_constructible_v<tl::device_vector<int>>);
static_assert(std::is_nothrow_move_assignable_v<tl::device_vector<int>>);
static_assert(std::contiguous_iterator<tl::host_vector<int>::iterator>);
static_assert(std::is_same_v<tl::host_vector<int>::reference, int&>);

template <class T>
T make(std::size_t number) {
  if constexpr (std::is_same_v<T, std::string>) {
    return "too long for a string's own buffer: " + std::to_string(number);
  } else {
    return static_cast<T>(number);
  }
}

template <class Vector>
class AnyVector : public testing::Test {};
using vectors =
    testing::Types<tl::device_vector<int>, tl::host_vector<short>, tl::host_vector<std::string>>;
TYPED_TEST_SUITE(AnyVector, vectors);

/// Applies one edit, drawn from `seed`, to either kind of vector. Returns what the edit returned.
template <class Vector>
std::ptrdiff_t edit(Vector& vector, std::uint64_t seed) {
  using T = typename Vector::value_type;
  std::mt19937_64 random(seed);
  const std::size_t count = random() % 9;
  const T value = make<T>(random() % 1000);
  const std::vector<T> values = {value, make<T>(1), make<T>(2), make<T>(count)};
  const auto index = static_cast<std::ptrdiff_t>(random() % (vector.size() + 1));
  const auto at = vector.begin() + index;
  const auto index_of = [&](auto position) { return position - vector.begin(); };
  const bool filled = !vector.empty();

  // clang-format off
  switch (random() % 16) {
    case 0: vector.push_back(value); break;
    case 1: if (filled) vector.push_back(vector.front()); break;
    case 2: if (filled) vector.pop_back(); break;
    case 3: vector.resize(vector.size() / 2 + count); break;
    case 4: if (filled) vector.resize(vector.size() + count, vector.back()); break;
    case 5: vector.reserve(vector.size() + 4 * count); break;
    case 6: vector.shrink_to_fit(); break;
    case 7: return index_of(vector.insert(at, value));
    case 8: return filled ? index_of(vector.insert(at, count, vector.back())) : 0;
    case 9: return filled ? index_of(vector.insert(at, vector.back())) : 0;
    case 10: return index_of(vector.insert(at, values.begin(), values.end()));
    case 11: return index_of(vector.erase(at, at + (vector.end() - at) / 2));
    case 12: vector.assign(3 * count, value); break;
    case 13: vector.assign(values.begin(), values.end()); break;
    case 14: vector = Vector(vector); break;
    default: { const Vector longer(vector.size() + 2, value); vector = longer; }
  }
  // clang-format on
  return -1;
}

TYPED_TEST(AnyVector, FollowsStdVectorThroughRandomEdits) {
  TypeParam actual;
  std::vector<typename TypeParam::value_type> expected;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    ASSERT_EQ(edit(actual, seed), edit(expected, seed)) << seed;
    ASSERT_EQ(contents(actual), expected) << seed;
    ASSERT_GE(actual.capacity(), actual.size());
  }
}

TYPED_TEST(AnyVector, MovesAndSwapsWithoutCopying) {
  using T = typename TypeParam::value_type;
  TypeParam first = {make<T>(1), make<T>(2)};
  const auto memory = first.data();
  TypeParam second = std::move(first);
  EXPECT_TRUE(first.empty());  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  first.clear();
  swap(first, second);
  second = std::move(first);
  EXPECT_EQ(second.data(), memory);
  EXPECT_EQ(static_cast<T>(*second.rbegin()), make<T>(2));
  EXPECT_THROW(second.at(2), std::out_of_range);
}

TYPED_TEST(AnyVector, KeepsItsContentsWhenItCannotGrow) {
  using T = typename TypeParam::value_type;
  const std::vector<T> values = {make<T>(1), make<T>(2)};
  TypeParam vector = values;
  EXPECT_THROW(vector.resize(SIZE_MAX - 3), std::length_error);
  EXPECT_THROW(vector.reserve(SIZE_MAX / sizeof(T) + 2), std::length_error);
  EXPECT_THROW(vector.insert(vector.begin(), SIZE_MAX, T()), std::length_error);
  EXPECT_THROW(vector.assign(vector.max_size() + 1, T()), std::length_error);
  EXPECT_EQ(contents(vector), values);
}

TEST(DeviceVector, KeepsItsContentsWhenMemoryRunsOut) {
  constexpr std::size_t too_many = std::size_t{1} << 48;
  tl::device_vector<int> vector = {1, 2};
  EXPECT_THROW(vector.resize(too_many), std::bad_alloc);
  EXPECT_THROW(vector.assign(too_many, 3), std::bad_alloc);
  EXPECT_THROW(vector.insert(vector.begin(), too_many, 3), std::bad_alloc);
  vector.push_back(3);
  EXPECT_EQ(contents(vector), (std::vector{1, 2, 3}));
}

TEST(DeviceVector, AStandardVectorOfThemGrowsWithNoWorkOnTheDevice) {
  std::vector<tl::device_vector<int>> all(2, tl::device_vector<int>(3, 7));
  const auto memory = all.back().data();
  const stall held(nullptr, std::chrono::seconds(5));
  all.reserve(all.capacity() + 1);
  EXPECT_FALSE(held.over());
  EXPECT_EQ(all.back().data(), memory);
}

TEST(DeviceVector, ConvertsAcrossSystems) {
  const bytes input = random_bytes(300'000, 1);
  const tl::device_vector<unsigned char> device = input;
  const tl::host_vector<unsigned char> host = device;
  tl::device_vector<unsigned char, tl::device_malloc_allocator<unsigned char>> other;
  other = host;
  EXPECT_TRUE(same(contents(host), input));
  EXPECT_TRUE(same(contents(other), input));
  other = bytes();
  EXPECT_TRUE(other.empty());
}

TEST(DeviceVector, InitialisesAsAsked) {
  struct preset {
    int value = 7;
  };
  EXPECT_EQ(contents(tl::device_vector<preset>(1001)).back().value, 7);
  EXPECT_EQ(contents(tl::device_vector<preset>(1001, tl::default_init)).back().value, 7);

  tl::device_vector<int> vector(5, 0x01020304);
  vector.resize(1);
  vector.resize(3, tl::no_init);
  vector.resize(5);
  EXPECT_EQ(contents(vector), (std::vector{0x01020304, 0x01020304, 0x01020304, 0, 0}));
}

/// Hands out plain pointers to device memory, and counts the elements that are out.
template <class T>
struct counting_allocator {
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  std::size_t* outstanding;

  T* allocate(std::size_t count) {
    *outstanding += count;
    return tl::device_malloc<T>(count).get();
  }
  void deallocate(T* address, std::size_t count) {
    *outstanding -= count;
    tl::device_free(tl::device_pointer_cast(address));
  }
  bool operator==(const counting_allocator&) const = default;
};

TEST(DeviceVector, ReturnsMemoryToTheAllocatorThatGaveIt) {
  std::size_t one = 0, other = 0;
  {
    tl::device_vector<int, counting_allocator<int>> source(3, 7, {&one}), target(5, 0, {&other});
    target = std::move(source);
    EXPECT_EQ(std::pair(one, other), std::pair(3UL, 0UL));
    target.push_back(8);
    EXPECT_EQ(read_back(target.data(), 4), (std::vector{7, 7, 7, 8}));
  }
  EXPECT_EQ(one + other, 0U);
}

TEST(DeviceVector, AlignsItsElementsOnEveryRoute) {
  struct alignas(512) aligned {
    int value;
  };
  const tl::device_vector<int> neighbour(1);
  const std::list<aligned> source = {{1}, {2}};
  const tl::device_vector<aligned> device(source.begin(), source.end());
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(device.data().get()) % 512, 0U);
  EXPECT_EQ(tl::host_vector<aligned>(device).back().value, 2);
}

TEST(DeviceVector, HoldsAVeryLargeElement) {
  std::array<unsigned char, 40'000> value{};
  std::memcpy(value.data(), random_bytes(value.size(), 4).data(), value.size());
  EXPECT_TRUE(contents(tl::device_vector<decltype(value)>(3, value)) == std::vector(3, value));
}

TEST(DeviceVector, ReadsASinglePassRangeOnce) {
  std::istringstream text("4 5 6");
  const tl::device_vector<int> vector{std::istream_iterator<int>(text), {}};
  EXPECT_EQ(contents(vector), (std::vector{4, 5, 6}));
}

TEST(DeviceVector, ConvertsAndComparesAcrossTypesAndSystems) {
  const std::list<short> input = {3, 1, 2};
  tl::device_vector<float> device(input.begin(), input.end());
  const tl::host_vector<double> host = device;
  EXPECT_EQ(contents(host), (std::vector{3.0, 1.0, 2.0}));
  EXPECT_TRUE(device == host && host == device && std::vector({3, 1, 2}) == device);

  device = std::vector<bool>{true, false};
  EXPECT_EQ(contents(device), (std::vector{1.0F, 0.0F}));
  EXPECT_TRUE(device != host && device < host && host >= device);
  EXPECT_TRUE(device != std::vector({1, 1}) && device < std::vector({1, 0, 0}));
}

TEST(DeviceVector, OrdersByTheFirstElementThatDiffers) {
  for (const std::size_t count : {300'000, 4'500'001}) {  // the second takes two passes
    const tl::device_vector<int> low(count, 4);
    tl::device_vector<int> high = low;
    EXPECT_TRUE(low <= high && low >= high);
    // Each difference is outweighed by the next, which comes before it.
    bool greater = false;
    for (const std::size_t at : {count - 1, 131'073UL, 131'072UL, 131'071UL, 0UL}) {
      greater = !greater;
      high[at] = greater ? 5 : 3;
      EXPECT_EQ(low < high, greater) << at;
    }
  }
}

TEST(DeviceVector, HoldsPairsAndTuples) {
  const std::map<int, double> entries = {{1, 0.5}, {2, 1.5}};
  const tl::device_vector<std::pair<int, double>> pairs(entries.begin(), entries.end());
  EXPECT_EQ(contents(pairs).back(), std::pair(2, 1.5));
  EXPECT_EQ(contents(tl::device_vector<std::tuple<char, int>>(3, {'a', 7})).back(),
            std::tuple('a', 7));
}

TEST(WithoutGpuHostVector, ALargeOneIsFilledAndCopiedByTheWorkers) {
  const scoped_limits limits({.workers = 3});
  tl::host_vector<int> vector(9 * mib + 1, 7);
  EXPECT_EQ(std::count(vector.begin(), vector.end(), 7), 9 * mib + 1);
  std::iota(vector.begin(), vector.end(), 0);
  EXPECT_TRUE(contents(tl::host_vector<int>(vector)) == contents(vector));
}

TEST(WithoutGpuHostVector, IsMadeOfElementsThatCannotBeAssignedOrMoved) {
  const std::map<int, int> entries = {{1, 2}};
  const tl::host_vector<std::pair<const int, int>> pairs(entries.begin(), entries.end());
  EXPECT_EQ(decltype(pairs)(pairs).back().second, 2);
  EXPECT_EQ(tl::host_vector<std::atomic<int>>(4).back(), 0);
}

TEST(WithoutGpuHostVector, ReadsACountedStreamOnce) {
  std::istringstream text("a b c d e f g");
  const std::istream_iterator<std::string> words(text);
  tl::host_vector<std::string> vector(8);
  vector.resize(2);
  vector.assign(std::counted_iterator(words, 4), std::counted_iterator(words, 0));
  EXPECT_EQ(contents(vector), (std::vector<std::string>{"a", "b", "c", "d"}));
}

TEST(WithoutGpuDeviceVector, AnEmptyOneNeedsNoDevice) {
  tl::device_vector<int> vector(0, 5);
  vector = std::vector<int>();
  vector.shrink_to_fit();
  EXPECT_EQ(tl::host_vector<int>(vector).size(), 0U);
}

/// Counts its live objects, and throws from the copy that `copies_left` says.
struct fragile {
  static inline int live = 0;
  static inline int copies_left = -1;
  int value;

  fragile(int initial) : value(initial) { ++live; }
  fragile(const fragile& other) : value(other.value) {
    if (copies_left-- == 0) throw std::runtime_error("copy");
    ++live;
  }
  fragile& operator=(const fragile&) = default;
  ~fragile() { --live; }
  bool operator==(const fragile&) const = default;
};

TEST(WithoutGpuHostVector, AThrowingCopyLeaksNothingAndKeepsTheContents) {
  for (int copy = 0; copy < 6; ++copy) {
    tl::host_vector<fragile> vector = {1, 2, 3, 4};
    fragile::copies_left = copy;
    EXPECT_THROW(vector.insert(vector.begin() + 2, 2, 9), std::runtime_error);
    EXPECT_EQ(fragile::live, 4);
    EXPECT_EQ(contents(vector), (std::vector<fragile>{1, 2, 3, 4}));
  }
}

TEST(WithoutGpuHostVector, IsUnorderedWhereItsElementsAre) {
  const tl::host_vector<double> unordered = {std::nan("")};
  EXPECT_EQ(unordered <=> std::vector{1.0}, std::partial_ordering::unordered);
}

TEST(WithoutGpuHostVector, HoldsMoveOnlyElements) {
  tl::host_vector<std::unique_ptr<int>> vector(1);
  for (int value = 0; value < 5; ++value)
    vector.insert(vector.begin(), std::make_unique<int>(value));
  vector.erase(vector.begin());
  EXPECT_EQ(*vector.front(), 3);
  EXPECT_EQ(vector.back(), nullptr);
}

TEST(WithoutGpuHostVector, KeepsAnAllocatorThatDoesNotPropagate) {
  using vector =
      tl::host_vector<std::pmr::string, std::pmr::polymorphic_allocator<std::pmr::string>>;
  std::pmr::monotonic_buffer_resource one, other;
  const std::list<std::pmr::string> words = {"a", "b"};
  vector source(words.begin(), words.end(), &one), target(&other);
  target = std::move(source);
  EXPECT_EQ(target.get_allocator().resource(), &other);
  EXPECT_EQ(target.back().get_allocator().resource(), &other);
  EXPECT_EQ(target.back(), "b");
}

}  // namespace
