// The entry point of every test program. One built for CUDA reports a skip when there is no GPU,
// or fails if THRUST_LIKE_REQUIRE_GPU is set. Suites named WithoutGpu* run either way.
#include <gtest/gtest.h>

#ifndef THRUST_LIKE_CPU_DEVICE
#include <cuda_runtime_api.h>
#endif

#include <cstdio>
#include <cstdlib>

namespace {

constexpr int skipped = 77;  // CTest's SKIP_RETURN_CODE

const char* why_no_device() {
#ifndef THRUST_LIKE_CPU_DEVICE
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count)) return cudaGetErrorString(status);
#endif
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread has started
  const bool required = std::getenv("THRUST_LIKE_REQUIRE_GPU") != nullptr;
#ifdef THRUST_LIKE_CPU_DEVICE
  // The CPU system leaves copies of bytes out of the pipeline unless it is given workers.
  setenv("THRUST_LIKE_WORKERS", "3", 0);  // NOLINT(concurrency-mt-unsafe): as above
#endif

  // A death test's process leaves it to the test whether CUDA starts.
  const char* reason = GTEST_FLAG_GET(internal_run_death_test).empty() ? why_no_device() : nullptr;
  if (reason == nullptr) return RUN_ALL_TESTS();

  std::printf("No GPU: %s\n", reason);
  if (required) return EXIT_FAILURE;
  GTEST_FLAG_SET(filter, "WithoutGpu*");
  if (RUN_ALL_TESTS() != 0) return EXIT_FAILURE;
  const auto& suite = *testing::UnitTest::GetInstance();
  return suite.test_to_run_count() == suite.total_test_count() ? EXIT_SUCCESS : skipped;
}
