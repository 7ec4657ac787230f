// A Thrust program after its port: the vectors and the copy are renamed, and the rest is as it was.
#include <examples/example.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/host_vector.h>

#include <thrust/sort.h>

#include <algorithm>

namespace {

bool sort_on_the_device() {
  tl::host_vector<unsigned> keys(1 << 22);
  std::generate(keys.begin(), keys.end(), [last = 1U]() mutable { return last *= 2654435761U; });

  tl::device_vector<unsigned> device = keys;
  thrust::sort(device.begin(), device.end());
  tl::host_vector<unsigned> sorted(keys.size());
  tl::copy(device.begin(), device.end(), sorted.begin());

  std::sort(keys.begin(), keys.end());
  return sorted == keys;
}

}  // namespace

int main() { return run_example(sort_on_the_device); }
