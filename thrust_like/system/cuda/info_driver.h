// The driver's entry points that only `get_info` calls.
#pragma once

#include <thrust_like/system/cuda/driver.h>

namespace THRUST_LIKE_NAMESPACE::detail {

// A `CUdevice` is the device's number.
struct info_driver_api : driver_library {
  const PFN_cuInit_v2000 init = find("cuInit");
  const PFN_cuDriverGetVersion_v2020 version = find("cuDriverGetVersion");
  const PFN_cuDeviceCanAccessPeer_v4000 can_access_peer = find("cuDeviceCanAccessPeer");
  const PFN_cuDeviceGetName_v2000 device_name = find("cuDeviceGetName");
  const PFN_cuDeviceGetPCIBusId_v4010 device_pci_address = find("cuDeviceGetPCIBusId");
  const PFN_cuDeviceGetUuid_v11040 device_uuid = find("cuDeviceGetUuid_v2");
  const PFN_cuDeviceTotalMem_v3020 total_memory = find("cuDeviceTotalMem_v2");
  const PFN_cuFuncGetAttribute_v2020 function_attribute = find("cuFuncGetAttribute");
  const PFN_cuFuncGetName_v12030 function_name = find("cuFuncGetName");
  const PFN_cuMemGetInfo_v3020 memory_info = find("cuMemGetInfo_v2");
  const PFN_cuOccupancyMaxActiveBlocksPerMultiprocessor_v6050 active_blocks =
      find("cuOccupancyMaxActiveBlocksPerMultiprocessor");
  const PFN_cuOccupancyMaxPotentialBlockSize_v6050 best_block_size =
      find("cuOccupancyMaxPotentialBlockSize");
  const PFN_cuStreamGetPriority_v5050 stream_priority = find("cuStreamGetPriority");
};

inline const info_driver_api& info_driver() { return immortal<info_driver_api>(); }

THRUST_LIKE_INITIALISED_FIRST inline const made_at_load<info_driver_api> info_driver_at_load;

/// What an entry point writes through its first parameter.
template <class Result, class... Parameters, class... Arguments>
Result fetch(const char* call, CUresult (*entry)(Result*, Parameters...), Arguments... arguments) {
  Result result{};
  check(entry(&result, arguments...), call);
  return result;
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
