// `get_info` in each state of CUDA, from absent to capturing, and the state that asking leaves.
#include <testing/support/new_process.h>
#include <testing/system/cuda_info.h>

#include <cstdlib>
#include <optional>

namespace {

using namespace info_test;
using support::expect_in_new_process;

bool has_context(device_id id) { return tl::detail::primary_is_active(id.get()); }

void host_function() {}

TEST(WithoutGpuCudaInfo, AMachineWithNoDeviceListsNoneAndSaysWhy) {
  expect_in_new_process([] {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);  // NOLINT(concurrency-mt-unsafe): one thread
    EXPECT_TRUE(tl::devices().empty());
    EXPECT_THROW(tl::current_device(), tl::system_error);
    int count = 0;
    expect_error(cudaGetDeviceCount(&count), [] { get_info<info::name>(device_id(0)); });
  });
}

TEST(WithoutGpuCudaInfo, APointerDoesNotStartCuda) {
  expect_in_new_process([] {
    const int number = 0;
    expect<info::memory_kind, tl::memory_kind>(tl::memory_kind::pageable, &number);
    expect<info::owning_device, std::optional<device_id>>(std::nullopt, &number);
    expect<info::allocation_bytes, size_t>(0, &number);
    CUcontext context = nullptr;
    EXPECT_EQ(tl::detail::driver().context_current(&context), CUDA_ERROR_NOT_INITIALIZED);
  });
}

TEST(CudaInfo, LeavesThePendingErrorAsItWas) {
  for (const cudaError_t pending : {cudaSuccess, cudaErrorInvalidDevice}) {
    ASSERT_EQ(cudaSetDevice(pending == cudaSuccess ? 0 : -7), pending);
    const device_id id = tl::current_device();
    EXPECT_GT(get_info<info::free_memory>(id), 0U);
    EXPECT_GT(get_info<info::registers>(shuffle, id), 0);
    EXPECT_THROW(get_info<info::registers>(host_function, id), tl::system_error);
    EXPECT_THROW(get_info<int>(id, no_attribute), tl::system_error);
    EXPECT_EQ(cudaGetLastError(), pending);
  }
}

TEST(CudaInfo, OnlyAKernelLeavesADeviceStarted) {
  expect_in_new_process([] {
    const device_id current = tl::current_device();
    const device_id last = tl::devices().back();
    EXPECT_NE(get_info<info::name>(last), "");
    expect<info::staging_bytes, size_t>(0, last);
    expect<info::cached_bytes, size_t>(0, last);
    EXPECT_GT(get_info<info::free_memory>(last), 0U);
    for (const device_id id : tl::devices()) EXPECT_FALSE(has_context(id));

    EXPECT_GT(get_info<info::registers>(shuffle, last), 0);
    for (const device_id id : tl::devices()) EXPECT_EQ(has_context(id), id == last);
    EXPECT_EQ(tl::detail::id_of(nullptr), tl::detail::no_context);
    EXPECT_EQ(ask(cudaGetDevice), current.get());
  });
}

TEST(CudaInfo, AnswersAfterADeviceReset) {
  expect_in_new_process([] {
    ASSERT_CUDA(cudaSetDevice(0));
    const device_id id(0);
    const int registers = get_info<info::registers>(shuffle, id);
    ASSERT_CUDA(cudaDeviceReset());
    EXPECT_EQ(tl::current_device(), id);
    EXPECT_EQ(get_info<info::cached_bytes>(id), 0U);
    EXPECT_FALSE(has_context(id));
    EXPECT_GT(get_info<info::free_memory>(id), 0U);
    EXPECT_EQ(get_info<info::registers>(shuffle, id), registers);
  });
}

// In a new process, the kernel is first loaded during the capture.
TEST(CudaInfo, NoKeySpoilsACapture) {
  expect_in_new_process([] {
    const device_id id = tl::current_device();
    const tl::stream other;
    leave_a_block_in_the_pool(other);
    cudaStream_t captured = ask(cudaStreamCreateWithPriority, cudaStreamDefault, -1);
    ASSERT_CUDA(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    const auto intact = [&] {
      cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
      return cudaStreamIsCapturing(captured, &status) == cudaSuccess &&
             status == cudaStreamCaptureStatusActive;
    };
    EXPECT_TRUE(get_info<info::capturing>(captured) && intact());
    EXPECT_TRUE(get_info<info::device>(captured) == id && intact());
    EXPECT_TRUE(get_info<info::priority>(captured) == -1 && intact());
    EXPECT_TRUE(get_info<info::idle>(other) && intact());
    EXPECT_TRUE(get_info<info::id>(other) != 0 && intact());
    EXPECT_TRUE(get_info<info::cached_bytes>(id) > 0 && intact());
    EXPECT_TRUE(get_info<info::free_memory>(id) > 0 && intact());
    EXPECT_TRUE(get_info<info::active_blocks>(shuffle, id, 32) > 0 && intact());
    expect_error(cudaErrorStreamCaptureUnsupported, [&] { get_info<info::idle>(captured); });
    expect_error(cudaErrorStreamCaptureUnsupported, [&] { get_info<info::id>(captured); });
    expect_error(cudaErrorStreamCaptureUnsupported,
                 [&] { get_info<info::non_blocking>(captured); });
    expect_error(cudaErrorStreamCaptureImplicit,
                 [] { get_info<info::priority>(cudaStreamLegacy); });
    expect_error(cudaErrorStreamCaptureImplicit, [] { get_info<info::idle>(cudaStreamLegacy); });
    cudaGraph_t graph = nullptr;
    ASSERT_CUDA(cudaStreamEndCapture(captured, &graph));
  });
}

}  // namespace
