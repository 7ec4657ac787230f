// Each case must fail to compile, with the message that CMakeLists.txt expects of it.
#include <thrust_like/thrust_like.h>

#ifdef HOST_FUNCTOR_IN_THRUSTS_ADAPTOR
#include <thrust/iterator/transform_iterator.h>
#endif
#include <cuda/std/mdspan>

#include <string>

namespace tl = thrust_like;  // NOLINT(misc-unused-alias-decls): each case uses it

struct host_only {
  host_only() = default;
  host_only(int /*number*/) {}
  int operator()(int number) const { return -number; }
};

template <class T, std::size_t Rank, class... Policies>
using view = cuda::std::mdspan<T, cuda::std::dextents<int, Rank>, Policies...>;

struct every_other : cuda::std::default_accessor<int> {
  static int& access(int* first, std::size_t at) { return first[2 * at]; }
};

struct curve {
  template <class Extents>
  struct mapping : cuda::std::layout_right::mapping<Extents> {
    using layout_type = curve;
    static constexpr bool is_always_strided() { return false; }
  };
};

void misuse() {
#if defined(HOST_ONLY_ELEMENT)
  const tl::device_vector<std::string> strings(3);
#elif defined(NO_INIT_OF_A_CLASS)
  const tl::host_vector<std::string> strings(3, tl::no_init);
#elif defined(DEVICE_ALLOCATOR_ON_THE_HOST)
  const tl::host_vector<int, tl::device_allocator<int>> numbers;
#elif defined(MIXED_ADAPTOR)
  tl::make_zip_iterator(tl::host_vector<int>().begin(), tl::device_ptr<int>());
#elif defined(KERNEL_IN_PLAIN_CPP)
  tl::copy_n(tl::device_ptr<int>(), 1, tl::device_ptr<float>());
#elif defined(HOST_FUNCTOR_ON_THE_DEVICE)
  const tl::device_ptr<int> numbers;
  tl::copy_n(tl::make_transform_iterator(numbers, host_only{}), 1, numbers);
#elif defined(HOST_CONVERSION_ON_THE_DEVICE)
  tl::copy_n(tl::device_ptr<int>(), 1, tl::device_ptr<host_only>());
#elif defined(HOST_FUNCTOR_IN_THRUSTS_ADAPTOR)
  const tl::device_ptr<int> numbers;
  tl::copy_n(thrust::make_transform_iterator(numbers, host_only{}), 1, numbers);
#elif defined(HOST_POLICY_IN_THRUST)
  thrust::fill_n(tl::host, tl::device_ptr<int>(), 1, 0);
#elif defined(DEVICE_POLICY_IN_THRUST)
  thrust::fill_n(tl::device, tl::host_vector<int>::iterator(), 1, 0);
#elif defined(DROPPED_FUTURE)
  tl::fill_async(tl::device_ptr<int>(), tl::device_ptr<int>(), 1);
#elif defined(TEMPORARY_DESTINATION)
  tl::copy_async(tl::device_vector<int>(1), tl::host_vector<int>(1)).get();
#elif defined(ARRAY_WITHOUT_AN_OUTPUT)
  int values[4] = {};
  tl::copy(values, values + 4);
#elif defined(WRITABLE_MAP_OF_CONSTANTS)
  tl::map(tl::device_ptr<const int>(), tl::device_ptr<const int>(), tl::map_write).unmap();
#elif defined(VIEWS_OF_TWO_RANKS)
  tl::copy(view<int, 1>(), view<int, 2>());
#elif defined(VIEW_WITH_ITS_OWN_ACCESSOR)
  tl::copy(view<int, 1, cuda::std::layout_right, every_other>(), view<int, 1>());
#elif defined(VIEW_WITHOUT_STRIDES)
  tl::copy(view<int, 2, curve>(), view<int, 2>());
#elif defined(VIEW_OF_CONST_AS_TARGET)
  tl::copy(view<int, 1>(), view<const int, 1>());
#elif defined(BATCH_OF_TWO_TYPES)
  int* sources[1] = {};
  float* destinations[1] = {};
  tl::copy_batch(sources, destinations, tl::make_constant_iterator(0), 1);
#elif defined(BATCH_DESCRIBED_ON_BOTH_SIDES)
  const tl::host_vector<int*> buffers;
  tl::copy_batch(buffers.begin(), buffers.begin(), tl::device_ptr<int>(), 1);
#elif defined(WRITE_TO_A_TEMPORARY)
  const auto same = [](const host_only& element) -> const host_only& { return element; };
  tl::fill_n(tl::make_transform_iterator(tl::device_ptr<host_only>(), same), 1, host_only());
#elif defined(WRONG_KEY_FOR_AN_OBJECT)
  tl::get_info<tl::info::warp_size>(tl::device_ptr<int>());
#elif defined(STENCIL_ELSEWHERE)
  const tl::device_ptr<int> numbers;
  tl::copy_if(numbers, numbers, tl::host_vector<int>().begin(), numbers, host_only{});
#elif defined(GATHER_MAP_ELSEWHERE)
  const tl::device_ptr<int> numbers;
  tl::gather(numbers, numbers, tl::host_vector<int>().begin(), numbers);
#elif defined(SCATTER_MAP_ELSEWHERE)
  const tl::device_ptr<int> numbers;
  tl::scatter(numbers, numbers, tl::host_vector<int>().begin(), numbers);
#elif defined(FUNCTION_POINTER_ON_THE_DEVICE)
  const tl::device_ptr<int> numbers;
  tl::transform(numbers, numbers, numbers, +[](int number) { return number; });
#elif defined(HOST_FUNCTOR_IN_TRANSFORM)
  tl::host_vector<int> numbers;
  tl::transform(tl::device, numbers.begin(), numbers.end(), numbers.begin(), host_only{});
#elif defined(HOST_PREDICATE_IN_COPY_IF)
  const tl::device_ptr<int> numbers;
  tl::copy_if(numbers, numbers, numbers, host_only{});
#endif
}
