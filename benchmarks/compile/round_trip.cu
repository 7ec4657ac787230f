// The file whose compilation is timed: it makes a vector, uploads, fills and downloads.
#ifdef ON_THRUST
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
namespace library = thrust;
#else
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/fill.h>
namespace library = thrust_like;
#endif

#include <vector>

void round_trip(std::vector<float>& host) {
  library::device_vector<float> device(host.size());
  library::copy(host.begin(), host.end(), device.begin());
  library::fill(device.begin(), device.begin() + 1, 1.5F);
  library::copy(device.begin(), device.end(), host.begin());
}
