#include <testing/support/device.h>
#include <thrust_like/system/host/cache_control.h>

namespace {

using namespace support;

TEST(UncachedCopy, IsMemcpyAtEveryAlignment) {
  const std::size_t sizes[] = {0, 1, 63, 64, 129, 16 * kib - 1, 16 * kib + 64, 50'001};
  for (const std::size_t count : sizes) {
    for (std::size_t to = 0; to < 64; ++to) {
      const std::size_t from = 1 + to * 7 % 16;
      const bytes input = random_bytes(from + count, to);
      bytes output = random_bytes(count + 128, count), expected = output;
      std::memcpy(&expected[to], input.data() + from, count);
      tl::detail::uncached_copy(reinterpret_cast<std::byte*>(&output[to]),
                                reinterpret_cast<const std::byte*>(input.data()) + from, count);
      ASSERT_TRUE(same(output, expected)) << count << " bytes to offset " << to;
    }
  }
}

}  // namespace
