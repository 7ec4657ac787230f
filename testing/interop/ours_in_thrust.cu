// Our iterators and policies in Thrust and CUB. Our headers come first here, and last in the other
// file.
// clang-format off
#include <testing/support/device.h>
#include <thrust_like/thrust_like.h>

#include <cub/device/device_reduce.cuh>
#include <thrust/copy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/tuple.h>
// clang-format on

#include <algorithm>
#include <concepts>
#include <functional>
#include <numeric>
#include <thread>
#include <vector>

namespace {

using support::contents;
using numbers = std::vector<int>;
using on_gpu = tl::device_ptr<int>;
using on_cpu = tl::host_vector<int>::iterator;

/// 1 in a kernel and 0 on the host.
struct side_that_runs {
  __host__ __device__ int operator()(int /*element*/) const {
#ifdef __CUDA_ARCH__
    return 1;
#else
    return 0;
#endif
  }
};

/// Takes the element itself, which a proxy does not convert to.
struct add_side {
  __host__ __device__ void operator()(int& element) const { element += side_that_runs()(0); }
};

struct add_first_to_second {
  __device__ void operator()(thrust::tuple<int, int&> pair) const {
    thrust::get<1>(pair) += thrust::get<0>(pair);
  }
};

template <class System, class... Iterators>
constexpr bool thrust_sees = (std::same_as<thrust::iterator_system_t<Iterators>, System> && ...);

template <class Base>
using transformed = thrust::transform_iterator<side_that_runs, Base>;

template <class System, class Base>
constexpr bool thrust_sees_through =
    thrust_sees<System, Base, tl::reverse_iterator<Base>, tl::zip_iterator<tl::tuple<Base, Base>>,
                tl::transform_iterator<side_that_runs, Base>,
                tl::permutation_iterator<Base, tl::counting_iterator<int>>, transformed<Base>,
                transformed<transformed<Base>>, transformed<tl::reverse_iterator<Base>>,
                thrust::reverse_iterator<Base>, thrust::permutation_iterator<Base, Base>,
                thrust::zip_iterator<thrust::tuple<Base, tl::counting_iterator<int>>>>;

static_assert(thrust_sees_through<thrust::device_system_tag, on_gpu>);
static_assert(thrust_sees_through<thrust::device_system_tag, tl::device_ptr<const int>>);
static_assert(thrust_sees_through<thrust::device_system_tag, tl::universal_ptr<int>>);
static_assert(thrust_sees_through<thrust::host_system_tag, on_cpu>);
static_assert(thrust_sees<thrust::host_system_tag, tl::reverse_iterator<int*>>);
static_assert(
    thrust_sees<thrust::any_system_tag, tl::counting_iterator<int>, tl::constant_iterator<int>,
                tl::discard_iterator<>, transformed<tl::counting_iterator<int>>>);

// What gives Thrust its usual speed: radix sort, vector loads and memcpy.
template <class... Iterators>
constexpr bool unwraps =
    (std::same_as<thrust::try_unwrap_contiguous_iterator_t<Iterators>, int*> && ...);
static_assert(unwraps<on_gpu, on_cpu, tl::universal_ptr<int>>);
static_assert(!thrust::is_contiguous_iterator_v<tl::reverse_iterator<on_gpu>>);
static_assert(std::same_as<decltype(thrust::raw_pointer_cast(on_gpu())), int*>);
static_assert(std::same_as<decltype(thrust::raw_reference_cast(*on_gpu())), int&>);

/// An adaptor as users write them, which says no more than its base does.
template <class Base>
struct hand_written : std::iterator_traits<Base> {};

struct derived_vector : tl::device_vector<int> {};

static_assert(std::is_same_v<tl::iterator_system_t<hand_written<tl::device_ptr<int>>>,
                             tl::device_system_tag>);
static_assert(std::is_same_v<decltype(thrust::device_pointer_cast(tl::device_ptr<int>())),
                             thrust::device_ptr<int>>);
static_assert(std::equality_comparable<derived_vector>);
static_assert(tl::raw_pointer_cast(static_cast<void*>(nullptr)) == nullptr);

TEST(OursInThrust, SortReduceAndScan) {
  numbers expected = support::random_numbers<int>(100'003, 1);
  tl::device_vector<int> values = expected;
  thrust::sort(values.begin(), values.end());
  std::sort(expected.begin(), expected.end());
  EXPECT_EQ(contents(values), expected);
  EXPECT_EQ(thrust::reduce(values.cbegin(), values.cend()),
            std::accumulate(expected.begin(), expected.end(), 0));
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  EXPECT_EQ(contents(values), expected);
}

TEST(OursInThrust, EachVectorIsOnItsOwnSystem) {
  const auto sides = [](auto vector, auto... policy) {
    thrust::for_each(policy..., vector.begin(), vector.end(), add_side());
    return contents(vector);
  };
  EXPECT_EQ(sides(tl::device_vector<int>(2)), numbers(2, 1));
  EXPECT_EQ(sides(tl::universal_vector<int>(2)), numbers(2, 1));
  EXPECT_EQ(sides(tl::host_vector<int>(2)), numbers(2, 0));
  EXPECT_EQ(sides(tl::universal_vector<int>(2), tl::host), numbers(2, 0));
}

TEST(OursInThrust, CopiesCrossTheLink) {
  const tl::host_vector<int> source{1, 2, 3};
  tl::device_vector<int> middle(3);
  numbers result(3);
  thrust::copy(source.begin(), source.end(), middle.begin());
  thrust::copy(middle.begin(), middle.end(), result.begin());
  EXPECT_EQ(result, (numbers{1, 2, 3}));
}

TEST(OursInThrust, TheirAdaptorsOverOurIterators) {
  tl::device_vector<int> left{1, 2, 3};
  tl::device_vector<int> right{10, 20, 30};
  const auto sides = thrust::make_transform_iterator(left.begin(), side_that_runs());
  thrust::for_each_n(thrust::make_zip_iterator(sides, thrust::make_reverse_iterator(right.end())),
                     2, add_first_to_second());
  EXPECT_EQ(contents(right), (numbers{10, 21, 31}));
}

TEST(OursInThrust, OurAdaptors) {
  tl::device_vector<int> left{1, 2, 3};
  tl::device_vector<int> right{10, 20, 30};
  const auto picked = tl::make_permutation_iterator(left.rbegin(), tl::counting_iterator<int>(0));
  thrust::for_each_n(tl::make_zip_iterator(picked, right.begin()), 3, add_first_to_second());
  EXPECT_EQ(contents(right), (numbers{13, 22, 31}));

  const auto sides = tl::make_transform_iterator(tl::constant_iterator<int>(0), side_that_runs());
  thrust::copy_n(sides, 2, left.begin());
  EXPECT_EQ(contents(left), (numbers{1, 1, 3}));
}

TEST(OursInThrust, Cub) {
  const tl::device_vector<int> values{1, 2, 3};
  tl::device_vector<int> sum(1);
  std::size_t bytes = 0;
  ASSERT_EQ(cub::DeviceReduce::Sum(nullptr, bytes, values.begin(), sum.begin(), 3), cudaSuccess);
  tl::device_vector<char> room(bytes);
  ASSERT_EQ(cub::DeviceReduce::Sum(room.data().get(), bytes, values.begin(), sum.begin(), 3),
            cudaSuccess);
  EXPECT_EQ(contents(sum), numbers{6});
}

/// One element, which each call of `bump` raises by one. The first has loaded the kernel.
class OurPolicies : public testing::Test {
 protected:
  OurPolicies() { bump(tl::device, cell); }

  static void bump(const auto& policy, tl::device_vector<int>& vector) {
    thrust::for_each(policy, vector.begin(), vector.end(), add_side());
  }

  /// Reads it on a stream that nothing else uses.
  int peek() {
    int value = 0;
    tl::copy_n(tl::device.on(spare), cell.begin(), 1, &value);
    return value;
  }

  tl::stream first;
  tl::stream second;
  tl::stream spare;
  tl::device_vector<int> cell = tl::device_vector<int>(1);
  static constexpr std::chrono::seconds patience{5};
};

TEST_F(OurPolicies, NosyncOnlyQueuesOnItsStream) {
  ASSERT_EQ(peek(), 1);
  support::stall held(first, patience);
  bump(tl::cuda::par_nosync.on(first), cell);
  std::this_thread::sleep_for(support::a_while);
  EXPECT_EQ(peek(), 1);
  EXPECT_FALSE(held.over());
  held.release();
  first.synchronize();
  EXPECT_EQ(peek(), 2);
}

TEST_F(OurPolicies, ParWaitsForItsStream) {
  const support::stall held(first, support::a_while);
  bump(tl::cuda::par.on(first), cell);
  EXPECT_TRUE(held.over());
  EXPECT_EQ(peek(), 2);
}

TEST_F(OurPolicies, AfterFollowsAFuture) {
  const support::stall held(first, support::a_while);
  const auto filled = tl::fill_async(tl::device.on(first), cell.begin(), cell.end(), 0);
  bump(tl::device.on(second).after(filled), cell);
  EXPECT_TRUE(held.over());
  EXPECT_EQ(peek(), 1);
}

TEST_F(OurPolicies, WithNoStreamTakesTheVectors) {
  tl::device_vector<int> placed(tl::device.on(first), 1, 7);
  const support::stall held(first, support::a_while);
  tl::fill(tl::cuda::par_nosync.on(first), placed.begin(), placed.end(), 0);
  bump(tl::device, placed);
  EXPECT_TRUE(held.over());
  EXPECT_EQ(contents(placed), numbers{1});
}

TEST_F(OurPolicies, ResultsComeBack) {
  EXPECT_EQ(thrust::reduce(tl::device.on(first), cell.cbegin(), cell.cend()), 1);
  EXPECT_EQ(thrust::reduce(tl::cuda::par_nosync.on(first), cell.cbegin(), cell.cend(), 4), 5);
}

}  // namespace
