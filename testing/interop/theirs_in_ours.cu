// Thrust's and libcu++'s iterators, policies and vectors in our verbs. Their headers come first
// here, and last in the other file.
// clang-format off
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/reverse_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>
#include <thrust/universal_vector.h>
#if CCCL_VERSION >= 3002000
#include <cuda/iterator>
#endif

#include <testing/support/device.h>
#include <thrust_like/thrust_like.h>
// clang-format on

#include <algorithm>
#include <concepts>
#include <numeric>
#include <stdexcept>
#include <vector>

// CCCL 3.5 deprecates thrust::constant_iterator, which programs still use.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace {

using support::contents;
using numbers = std::vector<int>;
using on_gpu = thrust::device_vector<int>::iterator;
using on_cpu = thrust::host_vector<int>::iterator;
using counting = thrust::counting_iterator<int>;

/// Adds 100 in a kernel and nothing on the host.
struct mark_side {
  __host__ __device__ int operator()(int value) const {
#ifdef __CUDA_ARCH__
    value += 100;
#endif
    return value;
  }
};

struct doubled {
  __host__ __device__ int operator()(float value) const { return static_cast<int>(2 * value); }
};

/// A user's adaptor.
class every_other : public thrust::iterator_adaptor<every_other, on_gpu> {
 public:
  explicit every_other(on_gpu first = {}) : iterator_adaptor(first) {}

 private:
  friend thrust::iterator_core_access;
  __host__ __device__ void advance(std::ptrdiff_t steps) { base_reference() += 2 * steps; }
  __host__ __device__ void increment() { advance(1); }
};

template <class Tag, class... Iterators>
constexpr bool we_see = (std::same_as<tl::detail::home_t<Iterators>, Tag> && ...);

template <class Tag, class Base>
constexpr bool we_see_through =
    we_see<Tag, Base, thrust::reverse_iterator<Base>, cuda::std::reverse_iterator<Base>,
           thrust::transform_iterator<mark_side, thrust::reverse_iterator<Base>>,
           thrust::transform_output_iterator<doubled, Base>,
           thrust::permutation_iterator<Base, counting>,
           thrust::zip_iterator<thrust::tuple<counting, Base>>, tl::reverse_iterator<Base>>;

static_assert(we_see_through<tl::device_system_tag, on_gpu>);
static_assert(we_see_through<tl::device_system_tag, thrust::device_ptr<int>>);
static_assert(we_see_through<tl::device_system_tag, tl::device_ptr<int>>);
static_assert(we_see_through<tl::host_system_tag, on_cpu>);
static_assert(we_see_through<tl::detail::untagged, int*>);
static_assert(we_see_through<tl::detail::universal_tag, thrust::universal_vector<int>::iterator>);
static_assert(we_see<tl::device_system_tag, every_other>);
static_assert(we_see<tl::any_system_tag, counting, thrust::constant_iterator<int>,
                     thrust::discard_iterator<>, thrust::transform_iterator<mark_side, counting>>);

static_assert(tl::route_v<on_cpu, on_gpu> == tl::route::trivial);
static_assert(tl::route_v<thrust::device_vector<int>::const_iterator, int*> == tl::route::trivial);
static_assert(tl::route_v<on_gpu, tl::device_ptr<int>> == tl::route::same_system);
static_assert(tl::route_v<counting, on_gpu> == tl::route::same_system);
static_assert(tl::detail::copies_unattended<thrust::reverse_iterator<on_cpu>, on_gpu>);
static_assert(tl::detail::copies_unattended<counting, on_cpu>);
static_assert(!tl::detail::copies_in_parallel<thrust::transform_iterator<mark_side, on_cpu>, int*>);
static_assert(!tl::detail::copies_in_parallel<int*, thrust::permutation_iterator<int*, int*>>);

static_assert(std::convertible_to<tl::device_ptr<int>, thrust::device_ptr<const int>>);
static_assert(std::convertible_to<thrust::device_ptr<int>, tl::device_ptr<const int>>);
static_assert(std::convertible_to<tl::universal_ptr<int>, thrust::universal_ptr<int>>);
static_assert(std::convertible_to<thrust::universal_ptr<int>, tl::universal_ptr<int>>);
static_assert(!std::convertible_to<tl::device_ptr<const int>, thrust::device_ptr<int>>);
static_assert(!std::convertible_to<thrust::device_ptr<int>, tl::universal_ptr<int>>);
static_assert(!std::convertible_to<thrust::device_ptr<int>, tl::host_vector<int>::iterator>);
static_assert(!std::convertible_to<tl::host_vector<int>::iterator, thrust::device_ptr<int>>);

/// What a copy of `count` elements from `first` leaves on the device.
numbers copied(auto first, std::size_t count, auto... policy) {
  tl::device_vector<int> out(count);
  tl::copy_n(policy..., first, count, out.begin());
  return contents(out);
}

TEST(TheirsInOurs, VectorsInVerbs) {
  const numbers source = support::random_numbers<int>(3'000'001, 1);
  thrust::device_vector<int> device(source.size());
  thrust::host_vector<int> host(source.size());
  EXPECT_TRUE(tl::copy(source.begin(), source.end(), device.begin()) == device.end());
  tl::copy_async(device, host).wait();
  EXPECT_TRUE(std::equal(source.begin(), source.end(), host.data()));
  tl::fill(device.begin(), device.end(), 7);
  EXPECT_EQ(copied(device.data() + 5, 2), numbers(2, 7));
}

TEST(TheirsInOurs, VectorsConvert) {
  const tl::device_vector<int> ours{1, 2, 3};
  const thrust::device_vector<int> theirs = ours;
  thrust::host_vector<int> on_host(ours);
  EXPECT_TRUE(ours == theirs && on_host == ours);
  tl::device_vector<int> back = theirs;
  back[0] = theirs[2];
  on_host = back;
  EXPECT_EQ(on_host[0], 3);
  EXPECT_TRUE(theirs != back && theirs < back);
  on_host.push_back(4);
  back = on_host;
  EXPECT_EQ(contents(back), (numbers{3, 2, 3, 4}));
}

TEST(TheirsInOurs, PointersConvert) {
  tl::device_vector<int> values{1, 2};
  thrust::device_ptr<int> theirs = values.data();
  tl::fill_n(theirs, 1, values[1]);
  const tl::device_ptr<int> ours = theirs;
  EXPECT_TRUE(ours == theirs && tl::device_pointer_cast(theirs) == values.data());
  theirs = ours + 1;
  EXPECT_EQ(theirs - ours, 1);
  EXPECT_EQ(ours - theirs, -1);
  EXPECT_TRUE(ours != theirs && ours < theirs && ours <= theirs);
  EXPECT_TRUE(theirs != ours && theirs > ours && theirs >= ours);
  EXPECT_FALSE(ours == theirs || ours > theirs || ours >= theirs);
  EXPECT_FALSE(theirs == ours || theirs < ours || theirs <= ours);
  EXPECT_EQ(tl::raw_pointer_cast(theirs), raw_pointer_cast(theirs));
  EXPECT_EQ(contents(values), (numbers{2, 2}));
}

TEST(TheirsInOurs, AdaptorsRunOnTheirOwnSide) {
  thrust::device_vector<int> device = numbers{2, 0, 1};
  const thrust::host_vector<int> host = numbers{2, 0, 1};
  const auto marked = [](auto first) {
    return thrust::make_transform_iterator(first, mark_side());
  };
  EXPECT_EQ(copied(marked(device.begin()), 2), (numbers{102, 100}));
  EXPECT_EQ(copied(marked(host.begin()), 2), (numbers{2, 0}));
  EXPECT_EQ(copied(marked(counting(1)), 2), (numbers{101, 102}));
  EXPECT_EQ(copied(marked(device.data().get()), 2, thrust::device), (numbers{102, 100}));
  EXPECT_EQ(copied(every_other(device.begin()), 2), (numbers{2, 1}));
  EXPECT_EQ(copied(++every_other(device.begin()), 1), numbers{1});
  EXPECT_THROW(copied(marked(device.data().get()), 2), std::invalid_argument);
}

TEST(TheirsInOurs, AnOutputsFunctionGetsTheValueUnconverted) {
  const std::vector<float> halves{0.5F, 1.5F};
  tl::device_vector<int> out(2);
  tl::copy_n(halves.begin(), 2, thrust::make_transform_output_iterator(out.begin(), doubled()));
  EXPECT_EQ(contents(out), (numbers{1, 3}));
  EXPECT_EQ(tl::copy_n(out.begin(), 2, thrust::discard_iterator<>()) - thrust::discard_iterator<>(),
            2);
}

TEST(TheirsInOurs, Transform) {
  const thrust::host_vector<int> source = numbers{1, 2};
  thrust::device_vector<int> out(2);
  tl::transform(thrust::device, source.begin(), source.end(), out.begin(), mark_side());
  EXPECT_EQ(copied(out.begin(), 2), (numbers{101, 102}));
}

TEST(TheirsInOurs, Zip) {
  thrust::device_vector<int> left(2);
  tl::device_vector<int> right(2);
  const std::vector<tl::tuple<int, int>> pairs{{1, 2}, {3, 4}};
  const auto zipped = thrust::make_zip_iterator(left.begin(), right.begin());
  tl::copy(pairs.begin(), pairs.end(), zipped);
  EXPECT_EQ(contents(right), (numbers{2, 4}));
  std::vector<tl::tuple<int, int>> back(2);
  tl::copy_n(zipped, 2, back.begin());
  EXPECT_TRUE(back == pairs);
}

TEST(TheirsInOurs, OverlapIsSeenThroughAdaptors) {
  numbers expected(1'000'003);
  std::iota(expected.begin(), expected.end(), 0);
  thrust::device_vector<int> values = expected;
  const std::size_t count = values.size();

  tl::copy(values.rbegin(), values.rend(), values.begin());
  EXPECT_EQ(copied(values.begin(), count), numbers(expected.rbegin(), expected.rend()));

  const thrust::device_vector<int> indices = values;
  tl::copy_n(thrust::make_permutation_iterator(values.begin(), indices.begin()), count,
             values.begin());
  EXPECT_EQ(copied(values.begin(), count), expected);
}

TEST(WithoutGpu, APermutationShowsBothRanges) {
  int elements[2]{};
  int indices[2]{1, 0};
  std::vector<const void*> seen;
  tl::detail::for_each_footprint(thrust::make_permutation_iterator(&elements[0], &indices[0]), 2,
                                 [&](const auto& part) { seen.push_back(part.address); });
  EXPECT_EQ(seen, (std::vector<const void*>{indices, elements}));
}

TEST(WithoutGpu, PoliciesKeepTheirMeaning) {
  const auto order = [](const auto& policy) { return tl::detail::from_thrust(policy).order(); };
  auto* const stream = reinterpret_cast<cudaStream_t>(64);
  EXPECT_TRUE(order(thrust::device).waits && order(thrust::cuda::par.on(stream)).waits);
  EXPECT_FALSE(order(thrust::cuda::par_nosync).waits);
  EXPECT_FALSE(order(thrust::cuda::par_nosync.on(stream)).waits);
  EXPECT_EQ(order(thrust::device).stream, nullptr);
  EXPECT_EQ(order(thrust::cuda::par.on(stream)).stream, stream);
  EXPECT_EQ(order(thrust::cuda::par_nosync.on(stream)).stream, stream);
  EXPECT_EQ(order(thrust::cuda::par(std::allocator<char>()).on(stream)).stream, stream);
  static_assert(
      std::same_as<decltype(tl::detail::from_thrust(thrust::seq)), tl::detail::host_policy>);
  static_assert(
      std::same_as<decltype(tl::detail::from_thrust(thrust::host)), tl::detail::host_policy>);
}

TEST(WithoutGpu, UnqualifiedCallsHaveOneMeaning) {
  tl::host_vector<int> ours{3, 1, 2};
  thrust::host_vector<int> theirs = ours;
  using std::sort;
  using thrust::make_zip_iterator;
  sort(ours.begin(), ours.end());
  copy(ours.begin(), ours.begin() + 1, theirs.begin());
  EXPECT_EQ(thrust::get<1>(*make_zip_iterator(ours.begin(), theirs.begin())), 1);
  tl::copy(thrust::host, ours.rbegin(), ours.rend(), theirs.begin());
  EXPECT_TRUE(theirs == (tl::host_vector<int>{3, 2, 1}));
}

TEST(TheirsInOurs, PoliciesKeepTheirStream) {
  const tl::stream stream;
  tl::device_vector<int> values(thrust::cuda::par.on(stream), 4, 1);
  thrust::device_vector<int> out(4);
  tl::copy(values, out);  // a kernel's first launch would wait for the stall
  tl::fill(out.begin(), out.end(), 0);
  {
    const support::stall held(stream, std::chrono::seconds(5));
    tl::copy(thrust::cuda::par_nosync.on(stream), values, out);
    EXPECT_FALSE(held.over());
  }
  const support::stall held(stream, support::a_while);
  tl::copy_n(thrust::cuda::par.on(stream), out.begin(), 1, out.begin() + 1);
  EXPECT_TRUE(held.over());
  EXPECT_EQ(copied(out.begin(), 4), numbers(4, 1));
}

#if CCCL_VERSION >= 3002000
using ours_on_gpu = tl::device_ptr<int>;

static_assert(we_see<tl::any_system_tag, cuda::counting_iterator<int>, cuda::constant_iterator<int>,
                     cuda::discard_iterator, cuda::tabulate_output_iterator<mark_side>>);
static_assert(we_see<tl::detail::untagged, cuda::strided_iterator<int*>>);
static_assert(we_see<tl::device_system_tag, cuda::transform_iterator<mark_side, on_gpu>,
                     cuda::zip_iterator<ours_on_gpu, cuda::counting_iterator<int>>,
                     cuda::permutation_iterator<ours_on_gpu, ours_on_gpu>>);
static_assert(std::same_as<thrust::iterator_system_t<cuda::strided_iterator<ours_on_gpu>>,
                           thrust::device_system_tag>);

TEST(TheirsInOurs, Libcudacxx) {
  tl::device_vector<int> values{2, 0, 1};
  const auto first = values.begin();
  EXPECT_EQ(copied(cuda::make_transform_iterator(cuda::counting_iterator(1), mark_side()), 2),
            (numbers{101, 102}));
  EXPECT_EQ(copied(cuda::make_transform_iterator(first, mark_side()), 2), (numbers{102, 100}));
  EXPECT_EQ(copied(cuda::make_strided_iterator(first, 2), 2), (numbers{2, 1}));
  EXPECT_EQ(copied(cuda::make_permutation_iterator(first, first), 3), (numbers{1, 2, 0}));

  std::vector<tl::tuple<int, int>> pairs(2);
  tl::copy_n(cuda::make_zip_iterator(first, first + 1), 2, pairs.begin());
  EXPECT_TRUE(pairs[1] == tl::make_tuple(0, 1));

  const std::vector<float> halves{0.5F, 1.5F};
  tl::copy_n(halves.begin(), 2, cuda::make_transform_output_iterator(first, doubled()));
  EXPECT_EQ(contents(values), (numbers{1, 3, 1}));
  tl::copy_n(first, 3, cuda::discard_iterator());
}
#endif

}  // namespace
