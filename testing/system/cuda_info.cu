// Every key of `get_info` against the CUDA runtime's own answer, and the state that asking leaves.
#include <testing/support/new_process.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/info.h>
#include <thrust_like/resources.h>
#include <thrust_like/stream.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <vector>

namespace tl = thrust_like;

namespace {

namespace info = tl::info;
using std::size_t;
using support::expect_in_new_process;
using tl::device_id;
using tl::get_info;
using tl::version_number;

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)

/// What a function of the runtime writes through its first parameter.
template <class Result, class... Parameters, class... Arguments>
Result ask(cudaError_t (*function)(Result*, Parameters...), Arguments... arguments) {
  Result result{};
  EXPECT_EQ(function(&result, arguments...), cudaSuccess);
  return result;
}

template <class Key, class Result, class Expected, class... Arguments>
void expect(const Expected& expected, const Arguments&... arguments) {
  static_assert(std::same_as<decltype(get_info<Key>(arguments...)), Result>);
  EXPECT_EQ(get_info<Key>(arguments...), static_cast<Result>(expected)) << typeid(Key).name();
}

template <class Body>
void expect_error(cudaError_t code, Body body) {
  try {
    body();
    ADD_FAILURE() << "no " << cudaGetErrorName(code);
  } catch (const tl::system_error& error) {
    EXPECT_EQ(error.code().value(), code) << error.what();
    EXPECT_TRUE(std::string(error.what()).starts_with("thrust_like::get_info: ")) << error.what();
  }
}

bool has_context(device_id id) { return tl::detail::primary_is_active(id.get()); }

// It has shared memory, local memory and a bound, so that no two of its attributes are alike.
__global__ void __launch_bounds__(512) shuffle(int* values) {
  __shared__ int tile[300];
  int own[100];
  for (int at = 0; at < 100; ++at) own[values[at]] = at;
  tile[threadIdx.x] = own[values[100]];
  __syncthreads();
  values[threadIdx.x] = tile[values[101]];
}

void host_function() {}

// NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it is meant to be invalid
constexpr cudaDeviceAttr no_attribute{};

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

TEST(CudaInfo, Devices) {
  EXPECT_EQ(static_cast<int>(tl::devices().size()), ask(cudaGetDeviceCount));
  for (const device_id id : tl::devices()) {
    ASSERT_CUDA(cudaSetDevice(id.get()));
    EXPECT_EQ(tl::current_device(), id);
    const cudaDeviceProp known = ask(cudaGetDeviceProperties, id.get());
    expect<info::name, std::string>(known.name, id);
    expect<info::compute_capability, version_number>(version_number{known.major, known.minor}, id);
    expect<info::max_block_size, std::array<int, 3>>(std::to_array(known.maxThreadsDim), id);
    expect<info::max_grid_size, std::array<int, 3>>(std::to_array(known.maxGridSize), id);
    expect<info::integrated, bool>(known.integrated, id);
    expect<info::multiprocessor_count, int>(known.multiProcessorCount, id);
    expect<info::warp_size, int>(known.warpSize, id);
    expect<info::copy_engines, int>(known.asyncEngineCount, id);
    expect<info::memory_bus_bits, int>(known.memoryBusWidth, id);
    expect<info::total_memory, size_t>(known.totalGlobalMem, id);
    expect<info::constant_memory, size_t>(known.totalConstMem, id);
    expect<info::l2_cache, size_t>(known.l2CacheSize, id);
    expect<info::max_persisting_l2_cache, size_t>(known.persistingL2CacheMaxSize, id);
    expect<info::max_threads_per_block, int>(known.maxThreadsPerBlock, id);
    expect<info::max_threads_per_multiprocessor, int>(known.maxThreadsPerMultiProcessor, id);
    expect<info::max_blocks_per_multiprocessor, int>(known.maxBlocksPerMultiProcessor, id);
    expect<info::registers_per_block, int>(known.regsPerBlock, id);
    expect<info::registers_per_multiprocessor, int>(known.regsPerMultiprocessor, id);
    expect<info::shared_memory_per_block, size_t>(known.sharedMemPerBlock, id);
    expect<info::shared_memory_per_block_opt_in, size_t>(known.sharedMemPerBlockOptin, id);
    expect<info::shared_memory_per_multiprocessor, size_t>(known.sharedMemPerMultiprocessor, id);
    expect<info::managed_memory, bool>(known.managedMemory, id);
    expect<info::concurrent_managed_access, bool>(known.concurrentManagedAccess, id);
    expect<info::pageable_memory_access, bool>(known.pageableMemoryAccess, id);
    expect<info::memory_pools, bool>(known.memoryPoolsSupported, id);
    expect<info::ecc, bool>(known.ECCEnabled, id);
    expect<info::cooperative_launch, bool>(known.cooperativeLaunch, id);
    expect<info::cluster_launch, bool>(known.clusterLaunch, id);

    const auto attribute = [&](cudaDeviceAttr which) {
      return ask(cudaDeviceGetAttribute, which, id.get());
    };
    const int memory_clock = attribute(cudaDevAttrMemoryClockRate);
    expect<info::compute_mode, tl::compute_mode>(attribute(cudaDevAttrComputeMode), id);
    expect<info::clock_khz, int>(attribute(cudaDevAttrClockRate), id);
    expect<info::memory_clock_khz, int>(memory_clock, id);
    expect<info::memory_bandwidth, double>(250LL * memory_clock * known.memoryBusWidth, id);

    const int driver = ask(cudaDriverGetVersion);
    expect<info::driver_version, version_number>(version_number{driver / 1000, driver / 10 % 100},
                                                 id);

    char text[64] = {};
    ASSERT_CUDA(cudaDeviceGetPCIBusId(text, sizeof text, id.get()));
    expect<info::pci_address, std::string>(text, id);
    for (int at = 0, end = 0; at < 16; ++at) {
      end += std::snprintf(text + end, 4, at >= 4 && at <= 10 && at % 2 == 0 ? "-%02x" : "%02x",
                           static_cast<unsigned char>(known.uuid.bytes[at]));
    }
    expect<info::uuid, std::string>(text, id);

    std::vector<device_id> peers;
    for (const device_id other : tl::devices()) {
      if (other != id && ask(cudaDeviceCanAccessPeer, id.get(), other.get()) != 0) {
        peers.push_back(other);
      }
    }
    expect<info::peers, std::vector<device_id>>(peers, id);
  }
  ASSERT_CUDA(cudaSetDevice(0));
}

static_assert(static_cast<int>(tl::compute_mode::shared) == cudaComputeModeDefault &&
              static_cast<int>(tl::compute_mode::prohibited) == cudaComputeModeProhibited &&
              static_cast<int>(tl::compute_mode::exclusive_process) ==
                  cudaComputeModeExclusiveProcess);

// Other processes allocate too, so it has to agree once.
TEST(CudaInfo, FreeMemory) {
  static_assert(std::same_as<tl::info_t<info::free_memory>, size_t>);
  bool agreed = false;
  for (int attempt = 0; attempt < 1000 && !agreed; ++attempt) {
    size_t total = 0;
    const size_t free = ask(cudaMemGetInfo, &total);
    agreed = get_info<info::free_memory>(tl::current_device()) == free;
  }
  EXPECT_TRUE(agreed);
}

TEST(CudaInfo, KeysChosenAtRunTime) {
  const device_id id = tl::current_device();
  const cudaDeviceProp known = ask(cudaGetDeviceProperties, id.get());
  expect<int, int>(known.warpSize, id, cudaDevAttrWarpSize);
  expect<size_t, size_t>(known.memPitch, id, CU_DEVICE_ATTRIBUTE_MAX_PITCH);
  expect<bool, bool>(known.unifiedAddressing, id, cudaDevAttrUnifiedAddressing);
  expect_error(cudaErrorInvalidValue, [&] { get_info<int>(id, no_attribute); });

  ASSERT_CUDA(cudaFuncSetAttribute(shuffle, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  expect<int, int>(50, shuffle, id, cudaFuncAttributePreferredSharedMemoryCarveout);
  expect<int, int>(512, shuffle, id, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  static_assert(!tl::has_info<int, device_id, cudaFuncAttribute>);
}

TEST(CudaInfo, Pointers) {
  constexpr size_t bytes = 4096;
  constexpr tl::memory_kind kinds[] = {tl::memory_kind::pageable, tl::memory_kind::pinned,
                                       tl::memory_kind::device,
                                       tl::memory_kind::managed};  // by cudaMemoryType
  char *device = nullptr, *managed = nullptr, *pinned = nullptr, *pooled = nullptr;
  ASSERT_CUDA(cudaMalloc(&device, bytes));
  ASSERT_CUDA(cudaMallocManaged(&managed, bytes));
  ASSERT_CUDA(cudaMallocHost(&pinned, bytes));
  ASSERT_CUDA(cudaMallocAsync(&pooled, bytes, nullptr));
  ASSERT_CUDA(cudaDeviceSynchronize());
  for (const char* base : {device, managed, pinned, pooled}) {
    const char* inside = base + 9;
    const cudaPointerAttributes known = ask(cudaPointerGetAttributes, inside);
    expect<info::memory_kind, tl::memory_kind>(kinds[known.type], inside);
    expect<info::owning_device, std::optional<device_id>>(device_id(known.device), inside);
    expect<info::allocation_base, const void*>(base, inside);
    expect<info::allocation_bytes, size_t>(bytes, inside);
  }
  for (char* base : {device, managed, pooled}) ASSERT_CUDA(cudaFree(base));
  ASSERT_CUDA(cudaFreeHost(pinned));
}

void leave_a_block_in_the_pool(const tl::stream& stream) {
  tl::device_vector<char>(tl::device.on(stream), 4096, tl::no_init).clear();
  stream.synchronize();
}

TEST(CudaInfo, CachedBytesCountThePool) {
  const device_id id = tl::current_device();
  if (!get_info<info::memory_pools>(id)) GTEST_SKIP() << "The device has no pools";
  const tl::stream stream;
  leave_a_block_in_the_pool(stream);
  EXPECT_GE(get_info<info::cached_bytes>(id), 4096U);
  tl::trim();
  EXPECT_EQ(get_info<info::cached_bytes>(id), 0U);
}

TEST(CudaInfo, Streams) {
  cudaStream_t urgent = nullptr;
  ASSERT_CUDA(cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, -1));
  const tl::stream own;
  for (cudaStream_t stream :
       {urgent, own.get(), cudaStream_t(), cudaStreamLegacy, cudaStreamPerThread}) {
    int device = 0, priority = 0;
    unsigned flags = 0;
    unsigned long long id = 0;
    ASSERT_CUDA(cudaStreamGetDevice(stream, &device));
    ASSERT_CUDA(cudaStreamGetPriority(stream, &priority));
    ASSERT_CUDA(cudaStreamGetFlags(stream, &flags));
    ASSERT_CUDA(cudaStreamGetId(stream, &id));
    ASSERT_CUDA(cudaStreamSynchronize(stream));
    expect<info::device, device_id>(device, stream);
    expect<info::priority, int>(priority, stream);
    expect<info::non_blocking, bool>(flags & cudaStreamNonBlocking, stream);
    expect<info::id, std::uint64_t>(id, stream);
    expect<info::idle, bool>(true, stream);
    expect<info::capturing, bool>(false, stream);
  }
  ASSERT_CUDA(cudaStreamDestroy(urgent));
}

TEST(CudaInfo, Kernels) {
  const device_id id = tl::current_device();
  ASSERT_CUDA(cudaFuncSetAttribute(shuffle, cudaFuncAttributeMaxDynamicSharedMemorySize, 40'000));
  cudaFuncAttributes known{};
  const char* name = nullptr;
  ASSERT_CUDA(cudaFuncGetAttributes(&known, shuffle));
  ASSERT_CUDA(cudaFuncGetName(&name, shuffle));
  const auto split = [](int number) { return version_number{number / 10, number % 10}; };
  expect<info::name, std::string>(name, shuffle, id);
  expect<info::registers, int>(known.numRegs, &shuffle, id);
  expect<info::max_threads_per_block, int>(known.maxThreadsPerBlock, shuffle, id);
  expect<info::local_memory, size_t>(known.localSizeBytes, shuffle, id);
  expect<info::static_shared_memory, size_t>(known.sharedSizeBytes, shuffle, id);
  expect<info::max_dynamic_shared_memory, size_t>(known.maxDynamicSharedSizeBytes, shuffle, id);
  expect<info::ptx_version, version_number>(split(known.ptxVersion), shuffle, id);
  expect<info::binary_version, version_number>(split(known.binaryVersion), shuffle, id);

  int blocks = 0, threads = 0;
  for (const size_t shared : {30'000, 0}) {
    ASSERT_CUDA(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, shuffle, shared));
    ASSERT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, shuffle, 96, shared));
    expect<info::best_block_size, int>(threads, shuffle, id, shared);
    expect<info::active_blocks, int>(blocks, shuffle, id, 96, shared);
  }
  expect<info::best_block_size, int>(threads, shuffle, id);
  expect<info::active_blocks, int>(blocks, shuffle, id, size_t{96});
  EXPECT_THROW(get_info<info::active_blocks>(shuffle, id, 0), std::invalid_argument);
  EXPECT_THROW(get_info<info::registers>(shuffle, device_id(-1)), std::invalid_argument);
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
