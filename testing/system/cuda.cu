// What only the CUDA system has: a driver that may be missing, kernels, captures and resets.
#include <testing/support/device.h>
#include <testing/support/new_process.h>
#include <thrust_like/thrust_like.h>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <dlfcn.h>

#include <cstdlib>
#include <string>
#include <thread>

namespace {

using namespace support;
using byte = unsigned char;

TEST(WithoutGpuCuda, AMissingDeviceIsASystemErrorThatNamesTheCause) {
  expect_in_new_process([] {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);  // NOLINT(concurrency-mt-unsafe): one thread
    tl::host_vector<int> host = {1, 2};
    try {
      const tl::device_vector<int> device = host;
      FAIL();
    } catch (const tl::system_error& error) {
      EXPECT_EQ(error.code().category(), tl::cuda_category());
      const auto code = static_cast<cudaError_t>(error.code().value());
      EXPECT_TRUE(code == cudaErrorInsufficientDriver || code == cudaErrorNoDevice) << error.what();
      EXPECT_TRUE(std::string(error.what()).starts_with("thrust_like::allocate: starting CUDA: "));
    }
    EXPECT_EQ(host.back(), 2);
  });
}

TEST(WithoutGpuCuda, AHostCopyDoesNotStartCuda) {
  expect_in_new_process([] {
    const bytes input = random_bytes(mib, 1);
    bytes output(mib);
    tl::copy_n(input.data(), mib, output.data());
    EXPECT_TRUE(same(output, input));
    CUcontext context = nullptr;
    EXPECT_EQ(tl::detail::driver().context_current(&context), CUDA_ERROR_NOT_INITIALIZED);
  });
}

__global__ void add_neighbours(tl::device_ptr<int> values) {
  values[0] += values[1];
  tl::raw_reference_cast(values[1]) = values[2]--;
}

TEST(Cuda, PointersAndReferencesWorkInAKernel) {
  tl::device_vector<int> values = {1, 2, 3};
  add_neighbours<<<1, 1>>>(values.begin());
  EXPECT_EQ(read_back(values.data().get(), 3), (std::vector{3, 3, 2}));
}

TEST(WithoutGpuCuda, TheDefaultStreamIsTheOneThatThisFileUses) {
  EXPECT_EQ(tl::detail::default_cuda_stream(), cudaStreamLegacy);
}

TEST(Cuda, TakesTheRuntimesOwnMemory) {
  const bytes input = random_bytes(3 * mib, 2);
  earn_staging();
  byte *device = nullptr, *managed = nullptr, *pinned = nullptr;
  ASSERT_CUDA(cudaMalloc(&device, input.size()));
  ASSERT_CUDA(cudaMallocManaged(&managed, input.size()));
  ASSERT_CUDA(cudaMallocHost(&pinned, input.size()));
  EXPECT_EQ(runtime::locate(device + 1).kind, tl::memory_kind::device);
  EXPECT_EQ(runtime::locate(managed + 1).kind, tl::memory_kind::managed);
  EXPECT_EQ(runtime::locate(pinned + 1).kind, tl::memory_kind::pinned);

  bytes output(input.size());
  tl::copy(input.begin(), input.end(), managed);
  tl::copy_n(managed, input.size(), pinned);
  tl::copy_n(tl::cuda::par, pinned, input.size(), device);
  tl::copy_n(device, input.size(), output.begin());
  EXPECT_TRUE(same(output, input));
  ASSERT_CUDA(cudaFree(device));
  ASSERT_CUDA(cudaFree(managed));
  ASSERT_CUDA(cudaFreeHost(pinned));
}

TEST(Cuda, NosyncReturnsOnceQueuedUnlessMemoryIsPageable) {
  const pinned_pages pinned(4096, 4096);
  std::memset(pinned.get(), 7, 4096);
  tl::device_vector<byte> first(4096), second(4096);
  const tl::stream stream;
  const auto nosync = tl::cuda::par_nosync.on(stream);
  const stall held(stream, 10 * a_while);
  tl::copy_n(nosync, pinned.get(), 4096, first.begin());
  tl::copy(nosync, first.begin(), first.end(), second.begin());
  EXPECT_FALSE(held.over());

  bytes output(4096);
  tl::copy(nosync, second.begin(), second.end(), output.begin());
  EXPECT_TRUE(same(output, bytes(4096, 7)));
}

TEST(Cuda, LeavesThePendingErrorAsItWas) {
  ASSERT_EQ(cudaSetDevice(-7), cudaErrorInvalidDevice);
  earn_staging();
  tl::device_vector<byte> device = bytes(mib, 1);
  EXPECT_THROW(device.resize(std::size_t{1} << 50), std::bad_alloc);
  tl::trim();
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
}

TEST(Cuda, ACaptureRefusesABlockingCopyAndSurvivesOtherThreads) {
  tl::device_vector<int> source = {1, 2}, target(2);
  const tl::stream captured, other;
  int host[2] = {};
  ASSERT_CUDA(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  EXPECT_THROW(tl::copy_n(tl::cuda::par_nosync.on(captured), host, 2, target.begin()),
               tl::system_error);
  tl::copy_n(tl::cuda::par_nosync.on(captured), source.begin(), 2, target.begin());
  std::thread([&] {
    earn_staging();
    const bytes input(mib, 3);
    for (int repeat = 0; repeat < 70; ++repeat) {
      tl::device_vector<byte> scratch(mib, tl::no_init);
      tl::copy(tl::device.on(other), input.begin(), input.end(), scratch.begin());
    }
    tl::trim();
  }).join();

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_CUDA(cudaStreamEndCapture(captured, &graph));
  ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph));
  source[1] = 9;
  ASSERT_CUDA(cudaGraphLaunch(runnable, captured));
  captured.synchronize();
  EXPECT_EQ(target[1], 9);
  ASSERT_CUDA(cudaGraphExecDestroy(runnable));
  ASSERT_CUDA(cudaGraphDestroy(graph));
}

TEST(Cuda, WorksAfterADeviceReset) {
  expect_in_new_process([] {
    const bytes input = random_bytes(mib, 3);
    for (int life = 0; life < 2; ++life) {
      earn_staging();
      for (int repeat = 0; repeat < 70; ++repeat) const tl::device_vector<byte> cached(mib);
      const tl::device_vector<byte> survivor = input;
      EXPECT_TRUE(same(read_back(survivor.data().get(), mib), input));
      EXPECT_EQ(staging_bytes(), 4 * mib);
      ASSERT_CUDA(cudaDeviceReset());
    }
    const tl::device_vector<byte, tl::device_malloc_allocator<byte>> fresh = input;
    tl::trim();
    EXPECT_TRUE(same(read_back(fresh.data().get(), mib), input));
  });
}

TEST(Cuda, WhatOutlivesAResetLeavesItsSuccessorsAlone) {
  expect_in_new_process([] {
    const tl::stream stale;
    tl::device_vector<int> vector(8 * mib, 1);
    ASSERT_CUDA(cudaDeviceReset());
    vector = tl::device_vector<int>(8 * mib, 2);  // likely at the same address
    EXPECT_EQ(vector.back(), 2);
  });
}

// A second context stands in for a second GPU without peer access: kernels in the one cannot reach
// the other's memory.
TEST(Cuda, CopiesAndFillsBetweenContexts) {
  expect_in_new_process([] {
    const std::vector<int> input = random_numbers<int>(5 * mib, 4);
    const tl::device_vector<int> here = input;
    const auto create = reinterpret_cast<PFN_cuCtxCreate_v3020>(
        dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxCreate_v2"));
    CUcontext other = nullptr;
    ASSERT_EQ(create(&other, 0, 0), CUDA_SUCCESS);
    tl::device_vector<int> same(input.size());
    tl::device_vector<double> wider(input.size());
    const tl::device_vector<int> map = {2, 0, 1};
    ASSERT_EQ(tl::detail::driver().context_pop(&other), CUDA_SUCCESS);
    const tl::detail::context_id current = tl::detail::id_of(nullptr);

    tl::copy(here, same);
    EXPECT_TRUE(contents(same) == input);
    tl::copy(here, wider);
    EXPECT_TRUE(wider == input);
    EXPECT_TRUE(here == wider);
    tl::fill(same.begin(), same.end(), 258);
    EXPECT_EQ(same.back(), 258);
    tl::copy(input.begin(), input.end(), wider.rbegin());
    EXPECT_EQ(wider.back(), input.front());
    tl::scatter(here.begin(), here.begin() + 3, map.begin(), same.begin());
    EXPECT_EQ(read_back(same.data().get(), 3), (std::vector{input[1], input[2], input[0]}));
    EXPECT_EQ(tl::detail::id_of(nullptr), current);
  });
}

TEST(Cuda, AGreenContextSharesItsDevicesMemory) {
  const auto call = []<class Function>(Function* /*type*/, const char* name, auto... arguments) {
    void* found = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    ASSERT_EQ(reinterpret_cast<Function*>(found)(arguments...), CUDA_SUCCESS) << name;
  };
#define CALL(name, ...) call(static_cast<decltype(&name)>(nullptr), #name, __VA_ARGS__)
  tl::device_vector<int> outside(1000);
  CUdevResource multiprocessors{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUstream stream = nullptr;
  CALL(cuDeviceGetDevResource, 0, &multiprocessors, CU_DEV_RESOURCE_TYPE_SM);
  CALL(cuDevResourceGenerateDesc, &description, &multiprocessors, 1U);
  CALL(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  CALL(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
  EXPECT_EQ(runtime::scope(stream).context(), runtime::locate(outside.data().get()).context);
  {
    const auto filled = tl::fill_async(tl::device.on(stream), outside.begin(), outside.end(), 7);
    const std::vector<int> input = random_numbers<int>(mib, 1);
    tl::device_vector<int> inside(tl::device.on(stream), mib);
    tl::copy_async(input.rbegin(), input.rend(), inside.rbegin()).get();
    EXPECT_TRUE(inside == input);
  }
  EXPECT_EQ(outside.back(), 7);

  ASSERT_CUDA(cudaStreamDestroy(stream));
  CALL(cuGreenCtxDestroy, green);
#undef CALL
}

TEST(Cuda, HalvesConvertAlikeOnEveryRoute) {
  const auto check = []<class Half>(Half /*type*/) {
    std::vector<float> input(70'000);
    for (std::size_t at = 0; at < input.size(); ++at)
      input[at] = 1.0007F * static_cast<float>(at) - 99;
    const std::vector<Half> expected(input.begin(), input.end());
    const tl::device_vector<float> floats = input;
    const tl::host_vector<Half> downloaded = floats;
    const std::size_t count = input.size() * sizeof(Half);
    EXPECT_EQ(std::memcmp(downloaded.data(), expected.data(), count), 0);
    for (const auto& halves : {tl::device_vector<Half>(input), tl::device_vector<Half>(floats)}) {
      EXPECT_EQ(std::memcmp(contents(halves).data(), expected.data(), count), 0);
      EXPECT_EQ(tl::host_vector<float>(halves)[777], static_cast<float>(expected[777]));
    }
  };
  check(__half());
  check(__nv_bfloat16());
}

struct device_only_square {
  __device__ int operator()(int number) const { return number * number; }
};

template <class Input, class Output>
__global__ void copy_one(Input first, Output out) {
  out[1] = *++first;
}

TEST(Cuda, AdaptorsWorkInAKernel) {
  tl::device_vector<int> left(2), right(2);
  const auto squares =
      tl::make_transform_iterator(tl::counting_iterator<int>(2), device_only_square{});
  copy_one<<<1, 1>>>(tl::make_zip_iterator(squares, tl::constant_iterator<int>(5)),
                     tl::make_zip_iterator(left.begin(), right.rbegin()));
  EXPECT_EQ(contents(left), (std::vector{0, 9}));
  EXPECT_EQ(contents(right), (std::vector{5, 0}));

  std::vector<int> host(2);
  tl::copy_n(tl::device, squares, 2, host.begin());
  EXPECT_EQ(host, (std::vector{4, 9}));
}

}  // namespace
