// Transforms more host data on the device than the device has room for.
#include <examples/example.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/transform.h>

#include <algorithm>
#include <vector>

namespace {

struct square {
  __device__ float operator()(float number) const { return number * number; }
};

bool square_in_steps() {
  // Stands for the rest of a program's data, and leaves 256 MiB.
  const std::size_t free = tl::get_info<tl::info::free_memory>(tl::current_device());
  const tl::device_vector<char> taken(free - std::min<std::size_t>(free, 256 << 20), tl::no_init);

  std::vector<float> samples(256 << 20, 3.0F);  // 1 GiB
  tl::transform(tl::device, samples.begin(), samples.end(), samples.begin(), square{});
  return std::ranges::all_of(samples, [](float number) { return number == 9.0F; });
}

}  // namespace

int main() { return run_example(square_in_steps); }
