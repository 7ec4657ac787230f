// Built with per-thread default streams.
#include <testing/support/device.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_vector.h>

#include <memory>
#include <thread>

namespace {

using namespace support;

TEST(PerThreadStream, ACopyFollowsItsOwnThreadsStreamAndNoOther) {
  tl::device_vector<int> values = {1, 2};
  int host[2] = {};
  stall held(cudaStreamPerThread, 20 * a_while);
  std::thread([&] { tl::copy(values.begin(), values.end(), host); }).join();
  EXPECT_EQ(host[1], 2);
  EXPECT_FALSE(held.over());
  values[0] = 3;
  EXPECT_TRUE(held.over());
}

}  // namespace
