// Compiled several times into one program, with other compilers and flags each time.
#include <testing/build/part.h>
#include <thrust_like/copy.h>
#include <thrust_like/copy_batch.h>
#include <thrust_like/fill.h>
#include <thrust_like/info.h>

#include <typeinfo>

#ifdef __CUDACC__
#include <thrust_like/iterator/transform_iterator.h>

// Has one name in every part, so that they all instantiate the same kernel.
struct compiled_architecture {
  __host__ __device__ int operator()(int /*unused*/) const {
#ifdef __CUDA_ARCH__
    return __CUDA_ARCH__;
#else
    return 0;
#endif
  }
};
#endif

#ifndef PART_NAME
#define PART_NAME "part"
#endif

namespace {

using chars = tl::device_vector<char>;

#ifdef __CUDACC__
__global__ void own_kernel(int* out) { *out = 1; }
#endif

part this_part() {
  part made{};
  made.name = PART_NAME;
  made.vector_type = typeid(chars).name();
  made.vector_size = sizeof(chars);

  made.make = [](std::size_t count) { return chars(count); };
  made.make_on = [](const tl::stream& stream, std::size_t count) {
    return chars(tl::device.on(stream), count);
  };
  made.grow = [](chars& vector, std::size_t count, char value) { vector.resize(count, value); };
  made.drop = [](chars& vector) { chars().swap(vector); };
  made.read = [](const chars& vector, std::size_t index) -> char { return vector[index]; };
  made.upload = [](const tl::stream& stream, const std::vector<char>& from,
                   chars& to) -> tl::future<> {
    return tl::copy_async(tl::device.on(stream), from, to);
  };
  made.wait = [](const tl::future<>& future) { future.get(); };

  made.fill = [](tl::device_ptr<triple> to, std::size_t count, const triple& value) {
    tl::fill_n(to, count, value);
  };
  made.widen = [](const short* from, std::size_t count, tl::device_ptr<int> to) {
    tl::copy_n(from, count, to);
  };
  made.narrow = [](tl::device_ptr<int> from, std::size_t count, short* to) {
    tl::copy_n(from, count, to);
  };
  made.upload_batch = [](const char* const* from, char* const* to, const std::size_t* counts,
                         std::size_t buffers) { tl::copy_batch(from, to, counts, buffers); };

  made.get_limits = [] { return tl::get_limits(); };
  made.set_limits = [](const tl::limits& chosen) { tl::set_limits(chosen); };
  made.trim = [] { tl::trim(); };
  made.trace = [] { const tl::detail::trace_range traced("part"); };
#ifndef THRUST_LIKE_CPU_DEVICE
  made.category = [] { return &tl::cuda_category(); };
  made.profiler = &InitializeInjectionNvtx2_fnptr;
#endif
#ifdef __CUDACC__
  made.registers = [] { return tl::get_info<tl::info::registers>(own_kernel, tl::device_id(0)); };
  made.architecture = [] {
    tl::device_vector<int> result(1, tl::no_init);
    tl::copy_n(tl::make_transform_iterator(result.data(), compiled_architecture{}), 1,
               result.data());
    return static_cast<int>(result[0]);
  };
#endif
  return made;
}

[[maybe_unused]] const bool added = add_part(this_part());

}  // namespace
