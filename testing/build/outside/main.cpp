// A newcomer's program: a round trip through the device, or the reason why there is none.
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/system_error.h>
#include <thrust_like/tuple.h>  // needs libcu++ on the path

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace tl = thrust_like;

int main() try {
  const int sent[] = {1, 2, 3};
  tl::device_vector<int> device(3, tl::no_init);
  tl::copy(sent, device);
  if (device[2] != tl::get<0>(tl::make_tuple(3))) return EXIT_FAILURE;
  std::puts("Round trip done");
} catch (const tl::system_error& error) {
  std::printf("No device: %s\n", error.what());
} catch (const std::exception& error) {
  std::puts(error.what());
  return EXIT_FAILURE;
}
