// Each library's algorithms on the other's vectors, beside Thrust on its own. Rates count the bytes
// of the input.
#include <benchmarks/algorithm/libraries.h>

#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cstddef>
#include <string>
#include <vector>

namespace bench {
namespace {

std::vector<unsigned> scrambled(std::size_t count) {
  std::vector<unsigned> values(count);
  unsigned state = 1;
  for (unsigned& value : values) value = state = state * 1664525U + 1013904223U;
  return values;
}

/// `algorithm(input, output)` is Thrust's, on either library's vectors.
template <class Algorithm>
void add_algorithm(const std::string& name, std::size_t bytes, Algorithm algorithm) {
  compare_libraries(name + "/" + size_name(bytes), bytes, [=]<class Library>(Library) {
    using vector = typename Library::template device_vector<unsigned>;
    const std::size_t count = bytes / sizeof(unsigned);
    return [=, input = vector(scrambled(count)), output = vector(count)]() mutable {
      algorithm(input, output);
    };
  });
}

/// Either library's copy, on Thrust's vectors.
template <class Source, class Destination>
void add_copy(const std::string& name, std::size_t bytes) {
  compare_libraries(name + "/" + size_name(bytes), bytes, [=]<class Library>(Library) {
    const std::size_t count = bytes / sizeof(unsigned);
    return [source = Source(count, 1), destination = Destination(count)]() mutable {
      Library::copy(source.begin(), source.end(), destination.begin());
    };
  });
}

const bool registered = [] {
  using on_host = thrust::host_vector<unsigned>;
  using on_device = thrust::device_vector<unsigned>;
  for (const std::size_t bytes : {mib, 64 * mib}) {
    // A radix sort makes the same passes over sorted keys, but with other locality.
    add_algorithm("thrust_copy_and_sort", bytes, [](auto& input, auto& output) {
      thrust::copy(input.begin(), input.end(), output.begin());
      thrust::sort(output.begin(), output.end());
    });
    add_algorithm("thrust_reduce", bytes, [](auto& input, auto& /*output*/) {
      benchmark::DoNotOptimize(thrust::reduce(input.begin(), input.end()));
    });
    add_algorithm("thrust_scan", bytes, [](auto& input, auto& output) {
      thrust::inclusive_scan(input.begin(), input.end(), output.begin());
    });
    add_copy<on_host, on_device>("thrust_vectors_upload", bytes);
    add_copy<on_device, on_host>("thrust_vectors_download", bytes);
    add_copy<on_device, on_device>("thrust_vectors_on_device", bytes);
  }
  return true;
}();

}  // namespace
}  // namespace bench
