// Each case must fail to compile, with the message that CMakeLists.txt expects of it.
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/host_vector.h>

#include <string>

namespace tl = thrust_like;

void misuse() {
#if defined(HOST_ONLY_ELEMENT)
  const tl::device_vector<std::string> strings(3);
#elif defined(NO_INIT_OF_A_CLASS)
  const tl::host_vector<std::string> strings(3, tl::no_init);
#elif defined(DEVICE_ALLOCATOR_ON_THE_HOST)
  const tl::host_vector<int, tl::device_allocator<int>> numbers;
#endif
}
