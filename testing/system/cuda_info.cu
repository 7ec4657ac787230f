// Every key of `get_info` against the CUDA runtime's own answer.
#include <testing/system/cuda_info.h>
#include <thrust_like/resources.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace info_test;
using tl::version_number;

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

}  // namespace
