// The CUDA system's answers to `get_info`.
#pragma once

#include <thrust_like/system/cuda/attribute_keys.h>
#include <thrust_like/system/cuda/loaded_kernel.h>
#include <thrust_like/system/stream_call.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The runtime's enumeration or the driver's, which number their attributes alike.
template <class Attribute, class OfRuntime, class OfDriver>
concept either_attribute = std::same_as<Attribute, OfRuntime> || std::same_as<Attribute, OfDriver>;

struct cuda_info {
  static bool any_device() {
    const int status = start_driver();
    return status != cudaErrorInsufficientDriver && status != cudaErrorNoDevice;
  }

  static int device_count() {
    check(start_driver(), "starting CUDA");
    return fetch("cuDeviceGetCount", driver().device_count);
  }

  /// Only the runtime knows which device it would start. It fails here only if it cannot start
  /// at all, and then that is every call's error already.
  static device_id current_device() {
    check(start_driver(), "starting CUDA");
    int number = 0;
    check(cudaGetDevice(&number), "cudaGetDevice");
    return device_id(number);
  }

  static device_id device_of(const void* address) {
    return device_id(pointer_attributes(address).device);
  }

  static context_id context_of(device_id id) {
    CUcontext context = context_on(id.get());
    return context ? id_of(context) : no_context;
  }

  // Devices.

  template <either_attribute<cudaDeviceAttr, CUdevice_attribute> Attribute>
  static int answer(run_time_key, device_id id, Attribute which) {
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the driver refuses unknown ones
    const auto attribute = static_cast<CUdevice_attribute>(which);
    return fetch("cuDeviceGetAttribute", driver().device_attribute, attribute, id.get());
  }

  template <class Key>
    requires requires(Key key) { detail::device_attribute(key); }
  static int answer(Key key, device_id id) {
    return attribute(id, detail::device_attribute(key));
  }

  static std::string answer(info::name, device_id id) {
    return text("cuDeviceGetName", info_driver().device_name, id);
  }

  static std::string answer(info::pci_address, device_id id) {
    return text("cuDeviceGetPCIBusId", info_driver().device_pci_address, id);
  }

  static std::string answer(info::uuid, device_id id) {
    const CUuuid uuid = fetch("cuDeviceGetUuid", info_driver().device_uuid, id.get());
    std::string digits;
    for (const char byte : uuid.bytes) {
      for (const int shift : {4, 0}) digits += "0123456789abcdef"[byte >> shift & 15];
    }
    for (const std::size_t at : {20U, 16U, 12U, 8U}) digits.insert(at, 1, '-');
    return digits;
  }

  static version_number answer(info::compute_capability, device_id id) {
    return {attribute(id, cudaDevAttrComputeCapabilityMajor),
            attribute(id, cudaDevAttrComputeCapabilityMinor)};
  }

  static version_number answer(info::driver_version, device_id) {
    const int version = fetch("cuDriverGetVersion", info_driver().version);
    return {version / 1000, version % 1000 / 10};
  }

  static std::vector<device_id> answer(info::peers, device_id id) {
    std::vector<device_id> peers;
    for (int other = 0, count = device_count(); other < count; ++other) {
      if (other != id.get() &&
          fetch("cuDeviceCanAccessPeer", info_driver().can_access_peer, id.get(), other) != 0) {
        peers.emplace_back(other);
      }
    }
    return peers;
  }

  /// The bus moves data on both edges of the clock.
  static double answer(info::memory_bandwidth, device_id id) {
    return 2e3 * answer(info::memory_clock_khz{}, id) * answer(info::memory_bus_bits{}, id) / 8;
  }

  static std::size_t answer(info::total_memory, device_id id) {
    return fetch("cuDeviceTotalMem", info_driver().total_memory, id.get());
  }

  static std::size_t answer(info::free_memory, device_id id) {
    const device_context context(id.get());
    const context_switch switched(context.get());
    std::size_t total = 0;
    return fetch("cuMemGetInfo", info_driver().memory_info, &total);
  }

  static std::array<int, 3> answer(info::max_block_size, device_id id) {
    return {attribute(id, cudaDevAttrMaxBlockDimX), attribute(id, cudaDevAttrMaxBlockDimY),
            attribute(id, cudaDevAttrMaxBlockDimZ)};
  }

  static std::array<int, 3> answer(info::max_grid_size, device_id id) {
    return {attribute(id, cudaDevAttrMaxGridDimX), attribute(id, cudaDevAttrMaxGridDimY),
            attribute(id, cudaDevAttrMaxGridDimZ)};
  }

  // Streams.

  static device_id answer(info::device, const cuda_scope&) {
    return device_id(current_cuda_device());
  }

  static int answer(info::priority, const cuda_scope& scope) {
    cuda_runtime::capturing(scope.stream());  // throws harmlessly where asking would spoil one
    int priority = 0;
    check(info_driver().stream_priority(scope.stream(), &priority), "cuStreamGetPriority");
    return priority;
  }

  static bool answer(info::non_blocking, const cuda_scope& scope) {
    detail::require_no_capture<cuda_runtime>(scope.stream());
    unsigned flags = 0;
    check(driver().stream_flags(scope.stream(), &flags), "cuStreamGetFlags");
    return (flags & CU_STREAM_NON_BLOCKING) != 0;
  }

  // Kernels.

  template <either_attribute<cudaFuncAttribute, CUfunction_attribute> Attribute>
  static int answer(run_time_key, kernel_at kernel, device_id id, Attribute which) {
    const loaded_kernel loaded(kernel, id.get());
    return fetch("cuFuncGetAttribute", info_driver().function_attribute,
                 static_cast<CUfunction_attribute>(which), loaded.get());
  }

  template <class Key>
    requires requires(Key key) { detail::kernel_attribute(key); }
  static int answer(Key key, kernel_at kernel, device_id id) {
    return answer(run_time_key{}, kernel, id, detail::kernel_attribute(key));
  }

  static std::string answer(info::name, kernel_at kernel, device_id id) {
    const loaded_kernel loaded(kernel, id.get());
    return fetch("cuFuncGetName", info_driver().function_name, loaded.get());
  }

  static version_number answer(info::ptx_version, kernel_at kernel, device_id id) {
    return architecture(kernel, id, CU_FUNC_ATTRIBUTE_PTX_VERSION);
  }

  static version_number answer(info::binary_version, kernel_at kernel, device_id id) {
    return architecture(kernel, id, CU_FUNC_ATTRIBUTE_BINARY_VERSION);
  }

  static int answer(info::active_blocks, kernel_at kernel, device_id id, int block_size,
                    std::size_t shared_bytes = 0) {
    if (block_size < 1) {
      throw std::invalid_argument(
          formatted("thrust_like::get_info: a block cannot have %d threads", block_size));
    }
    const loaded_kernel loaded(kernel, id.get());
    return fetch("cuOccupancyMaxActiveBlocksPerMultiprocessor", info_driver().active_blocks,
                 loaded.get(), block_size, shared_bytes);
  }

  static int answer(info::best_block_size, kernel_at kernel, device_id id,
                    std::size_t shared_bytes = 0) {
    const loaded_kernel loaded(kernel, id.get());
    int blocks = 0;
    int threads = 0;
    check(info_driver().best_block_size(&blocks, &threads, loaded.get(), nullptr, shared_bytes, 0),
          "cuOccupancyMaxPotentialBlockSize");
    return threads;
  }

 private:
  /// Starts no context. A driver that is installed gives its version whatever else is wrong.
  static int start_driver() {
    int version = 0;
    if (info_driver().version(&version) != CUDA_SUCCESS) return cudaErrorInsufficientDriver;
    return info_driver().init(0);
  }

  static int attribute(device_id id, cudaDeviceAttr which) {
    return answer(run_time_key{}, id, which);
  }

  static std::string text(const char* call, CUresult (*entry)(char*, int, CUdevice), device_id id) {
    char letters[256] = {};
    check(entry(letters, sizeof letters - 1, id.get()), call);
    return letters;
  }

  static version_number architecture(kernel_at kernel, device_id id, CUfunction_attribute which) {
    const int number = answer(run_time_key{}, kernel, id, which);
    return {number / 10, number % 10};
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
