// The keys of `get_info` whose answer is one CUDA attribute.
#pragma once

#include <thrust_like/system/info_keys.h>

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace THRUST_LIKE_NAMESPACE::detail {

constexpr auto device_attribute(info::compute_mode) { return cudaDevAttrComputeMode; }
constexpr auto device_attribute(info::integrated) { return cudaDevAttrIntegrated; }
constexpr auto device_attribute(info::multiprocessor_count) {
  return cudaDevAttrMultiProcessorCount;
}
constexpr auto device_attribute(info::warp_size) { return cudaDevAttrWarpSize; }
constexpr auto device_attribute(info::copy_engines) { return cudaDevAttrAsyncEngineCount; }
constexpr auto device_attribute(info::clock_khz) { return cudaDevAttrClockRate; }
constexpr auto device_attribute(info::memory_clock_khz) { return cudaDevAttrMemoryClockRate; }
constexpr auto device_attribute(info::memory_bus_bits) { return cudaDevAttrGlobalMemoryBusWidth; }
constexpr auto device_attribute(info::constant_memory) { return cudaDevAttrTotalConstantMemory; }
constexpr auto device_attribute(info::l2_cache) { return cudaDevAttrL2CacheSize; }
constexpr auto device_attribute(info::max_persisting_l2_cache) {
  return cudaDevAttrMaxPersistingL2CacheSize;
}
constexpr auto device_attribute(info::max_threads_per_block) {
  return cudaDevAttrMaxThreadsPerBlock;
}
constexpr auto device_attribute(info::max_threads_per_multiprocessor) {
  return cudaDevAttrMaxThreadsPerMultiProcessor;
}
constexpr auto device_attribute(info::max_blocks_per_multiprocessor) {
  return cudaDevAttrMaxBlocksPerMultiprocessor;
}
constexpr auto device_attribute(info::registers_per_block) {
  return cudaDevAttrMaxRegistersPerBlock;
}
constexpr auto device_attribute(info::registers_per_multiprocessor) {
  return cudaDevAttrMaxRegistersPerMultiprocessor;
}
constexpr auto device_attribute(info::shared_memory_per_block) {
  return cudaDevAttrMaxSharedMemoryPerBlock;
}
constexpr auto device_attribute(info::shared_memory_per_block_opt_in) {
  return cudaDevAttrMaxSharedMemoryPerBlockOptin;
}
constexpr auto device_attribute(info::shared_memory_per_multiprocessor) {
  return cudaDevAttrMaxSharedMemoryPerMultiprocessor;
}
constexpr auto device_attribute(info::managed_memory) { return cudaDevAttrManagedMemory; }
constexpr auto device_attribute(info::concurrent_managed_access) {
  return cudaDevAttrConcurrentManagedAccess;
}
constexpr auto device_attribute(info::pageable_memory_access) {
  return cudaDevAttrPageableMemoryAccess;
}
constexpr auto device_attribute(info::memory_pools) { return cudaDevAttrMemoryPoolsSupported; }
constexpr auto device_attribute(info::ecc) { return cudaDevAttrEccEnabled; }
constexpr auto device_attribute(info::cooperative_launch) { return cudaDevAttrCooperativeLaunch; }
constexpr auto device_attribute(info::cluster_launch) { return cudaDevAttrClusterLaunch; }

constexpr auto kernel_attribute(info::max_threads_per_block) {
  return CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
}
constexpr auto kernel_attribute(info::registers) { return CU_FUNC_ATTRIBUTE_NUM_REGS; }
constexpr auto kernel_attribute(info::local_memory) { return CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES; }
constexpr auto kernel_attribute(info::static_shared_memory) {
  return CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
}
constexpr auto kernel_attribute(info::max_dynamic_shared_memory) {
  return CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
