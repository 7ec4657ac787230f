// What the driver knows of an address.
#pragma once

#include <thrust_like/system/cuda/driver.h>

#include <cstddef>
#include <iterator>

namespace THRUST_LIKE_NAMESPACE::detail {

/// All zero for memory that CUDA does not know, and before CUDA starts or after it stops.
struct pointer_attributes {
  unsigned type = 0;
  unsigned managed = 0;
  CUdeviceptr base = 0;
  std::size_t size = 0;
  CUcontext context = nullptr;

  explicit pointer_attributes(const void* address) {
    CUdevice device = 0;
    CUpointer_attribute keys[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void* values[] = {&type, &managed, &base, &size, static_cast<void*>(&context), &device};
    driver().pointer_attributes(std::size(keys), keys, values, driver_address(address));
    if (type == CU_MEMORYTYPE_DEVICE && context == nullptr) context = context_on(device);
  }

 private:
  /// A pool's memory belongs to a device, and any context on that device reaches it.
  static CUcontext context_on(CUdevice device) {
    CUcontext found = nullptr;
    CUdevice current = 0;
    unsigned flags = 0;
    int active = 0;
    if (driver().context_device(&current) == CUDA_SUCCESS && current == device) {
      driver().context_current(&found);
    } else if (driver().primary_state(device, &flags, &active) == CUDA_SUCCESS && active != 0 &&
               driver().primary_retain(&found, device) == CUDA_SUCCESS) {
      driver().primary_release(device);
    }
    return found;
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
