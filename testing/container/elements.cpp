// Elements with constructors, assignments and destructors of their own.
#include <testing/support/device.h>
#include <thrust_like/thrust_like.h>

#include <atomic>
#include <list>
#include <memory>

namespace lifetimes {

using namespace support;

THRUST_LIKE_HOST_DEVICE bool on_device() {
#ifdef __CUDA_ARCH__
  return true;
#else
  return runtime::in_kernel();
#endif
}

struct ledger {
  int live = 0;
  int faults = 0;  // members run on raw memory, or in a system that the object is not in
};

ledger host_ledger;
THRUST_LIKE_DEVICE ledger device_ledger;

THRUST_LIKE_HOST_DEVICE void book(int ledger::* field, int change) {
#ifdef __CUDA_ARCH__
  atomicAdd(&(device_ledger.*field), change);
#elif defined(__CUDACC__)
  host_ledger.*field += change;
#else
  ledger& account = on_device() ? device_ledger : host_ledger;
  account.*field += change;
#endif
}

ledger read_device_ledger() {
#ifdef __CUDACC__
  ledger copy;
  EXPECT_EQ(cudaMemcpyFromSymbol(&copy, device_ledger, sizeof copy), cudaSuccess);
  return copy;
#else
  return device_ledger;
#endif
}

/// Knows its own address and system, so that a copy of its bytes is not taken for a live object.
struct tracked {
  int value;
  bool device = on_device();
  const tracked* self = this;

  THRUST_LIKE_HOST_DEVICE tracked(int initial = 42) : value(initial) { book(&ledger::live, 1); }
  THRUST_LIKE_HOST_DEVICE tracked(const tracked& other) : tracked(other.value) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it is harmless
  THRUST_LIKE_HOST_DEVICE tracked& operator=(const tracked& other) {
    check();
    value = other.value;
    return *this;
  }
  THRUST_LIKE_HOST_DEVICE ~tracked() {
    check();
    self = nullptr;
    book(&ledger::live, -1);
  }

  THRUST_LIKE_HOST_DEVICE void check() const {
    if (self != this || device != on_device()) book(&ledger::faults, 1);
  }
};

class Tracked : public testing::Test {
 protected:
  void TearDown() override {
    for (const ledger& account : {host_ledger, read_device_ledger()}) {
      EXPECT_EQ(account.live, 0);
      EXPECT_EQ(account.faults, 0);
    }
  }

  template <class Vector>
  static std::vector<int> values(const Vector& vector) {
    std::vector<int> found;
    for (const tracked& element : tl::host_vector<tracked>(vector)) found.push_back(element.value);
    return found;
  }
};

TEST_F(Tracked, AVectorKeepsEachElementAliveInItsOwnSystem) {
  tl::device_vector<tracked> vector(2);
  EXPECT_EQ(read_device_ledger().live, 2);
  vector.push_back(1);
  vector.resize(4, 2);
  vector.reserve(20);
  vector.insert(vector.begin() + 1, {3, 4});
  EXPECT_EQ(values(vector), (std::vector{42, 3, 4, 42, 1, 2}));

  vector.erase(vector.begin());
  vector[2] = tracked(5);
  vector[0] = vector[4];
  EXPECT_EQ(static_cast<tracked>(vector[0]).value, 2);
  EXPECT_EQ(values(tl::device_vector<tracked>(vector)), (std::vector{2, 4, 5, 1, 2}));

  const std::list<int> listed = {9, 8, 7, 6, 5, 4};
  vector.assign(listed.begin(), listed.end());
  tl::fill_n(vector.begin(), 2, tracked(0));
  EXPECT_EQ(values(vector), (std::vector{0, 0, 7, 6, 5, 4}));
  EXPECT_EQ(read_device_ledger().live, 6);
}

TEST_F(Tracked, LongCopiesAssignToLiveElements) {
  earn_staging();
  std::vector<int> expected = random_numbers<int>(50'000, 1);
  const std::vector<tracked> input(expected.begin(), expected.end());
  tl::device_vector<tracked> device(input.size());
  tl::copy(input, device);
  tl::copy(device.begin(), device.end() - 1, device.begin() + 1);
  std::copy_backward(expected.begin(), expected.end() - 1, expected.end());

  tl::host_vector<tracked> output(input.size());
  tl::copy(device.rbegin(), device.rend(), output.rbegin());
  EXPECT_TRUE(values(output) == expected);
}

TEST_F(Tracked, UninitializedVerbsConstruct) {
  const double input[] = {1, 2, 3};
  const tl::detail::storage<tl::device_allocator<double>> plain(3);
  EXPECT_EQ(tl::uninitialized_copy_n(input, 3, plain.data()), plain.data() + 3);
  EXPECT_EQ(read_back(plain.data().get(), 3), (std::vector{1.0, 2.0, 3.0}));

  const tl::device_vector<tracked> source(2, tracked(7));
  const tl::detail::storage<std::allocator<tracked>> raw(3);
  tracked* end = tl::uninitialized_copy(source.begin(), source.end(), raw.data());
  end = tl::uninitialized_fill_n(end, 1, 8);
  EXPECT_EQ(host_ledger.live, 3);
  EXPECT_EQ(raw.data()[1].value + raw.data()[2].value, 15);
  std::destroy(raw.data(), end);
}

struct track {
  int fails_at = -1;
  tracked operator()(int number) const {
    if (number == fails_at) throw std::domain_error("source");
    return {number};
  }
};

TEST_F(Tracked, ASourceThatThrowsLeavesNoElementOnTheDevice) {
  const std::vector<int> numbers(tl::counting_iterator<int>(0),
                                 tl::counting_iterator<int>(200'000));
  const auto first = tl::make_transform_iterator(numbers.begin(), track{190'000});
  EXPECT_THROW(tl::device_vector<tracked>(first, first + numbers.size()), std::domain_error);
  EXPECT_EQ(values(tl::device_vector<tracked>(first + 5, first + 7)), (std::vector{5, 6}));
}

TEST_F(Tracked, ZippedElementsComeDownAsTuples) {
  const tl::device_vector<tracked> device(2, tracked(3));
  std::vector<tl::tuple<tracked, int>> host(2);
  tl::copy_n(tl::zip_iterator(device.begin(), tl::counting_iterator<int>(7)), 2, host.begin());
  EXPECT_EQ(tl::get<0>(host[1]).value * tl::get<1>(host[1]), 24);
}

#ifdef THRUST_LIKE_CPU_DEVICE
// Only here can one side read what the other's element owns.
TEST(OwningElements, OutliveTheAssignmentsThatReadThem) {
  using owner = std::shared_ptr<int>;
  const std::vector<int> numbers = {4, 5};
  const auto first = tl::make_transform_iterator(
      numbers.begin(), [](int number) { return std::make_shared<int>(number); });
  const tl::device_vector<owner> device(first, first + 2);
  const auto doubled = tl::make_transform_iterator(
      device.begin(), [](const owner& held) { return std::make_shared<int>(2 * *held); });
  const tl::host_vector<owner> host(doubled, doubled + 2);
  EXPECT_EQ(*host[1], 10);
  EXPECT_EQ(host[1].use_count(), 1);
}
#endif

struct picky : tracked {
  explicit picky(int initial) : tracked(initial) {
    if (initial < 0) throw std::domain_error("negative");
  }
};

TEST_F(Tracked, AThrowingConstructorLeavesNoElement) {
  const tl::device_vector<int> source = {1, 2, -3};
  const tl::detail::storage<std::allocator<picky>> raw(3);
  EXPECT_THROW(tl::uninitialized_copy(source.begin(), source.end(), raw.data()), std::domain_error);
  EXPECT_THROW(tl::host_vector<picky>{source}, std::domain_error);
}

/// Byte-copyable, but assigning a number changes only a part of it.
struct labelled {
  int label;
  int amount;
  THRUST_LIKE_HOST_DEVICE labelled& operator=(int number) {
    amount = number;
    return *this;
  }
};

TEST(OwnAssignment, SeesTheLiveElementOnEveryRoute) {
  tl::device_vector<labelled> device(4, labelled{9, 0});
  const std::vector<int> input = {1, 2};
  tl::copy(input.begin(), input.end(), device.begin());
  tl::fill_n(device.begin() + 2, 1, 3);
  device[3] = 4;
  int expected = 0;
  for (const labelled& element : contents(device)) {
    EXPECT_EQ(element.label, 9);
    EXPECT_EQ(element.amount, ++expected);
  }

  const scoped_limits limits({.workers = 2});
  std::vector<labelled> host(200'000, labelled{8, 0});
  tl::copy(tl::device_vector<int>(host.size(), 5), host);
  EXPECT_EQ(host.back().label * host.back().amount, 40);
}

}  // namespace lifetimes
