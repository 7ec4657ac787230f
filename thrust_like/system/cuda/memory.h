// CUDA's memory: allocation, pinning, and facts about a pointer.
#pragma once

#include <thrust_like/system/cuda/scope.h>

#include <sys/mman.h>

#include <cstddef>
#include <iterator>

namespace THRUST_LIKE_NAMESPACE::detail {

class cuda_memory {
 public:
  static pointer_facts locate(const void* address) noexcept {
    const attributes found(address);
    if (found.type == 0) return {};
    const memory_kind unmanaged =
        found.type == CU_MEMORYTYPE_HOST ? memory_kind::pinned : memory_kind::device;
    const std::size_t offset = driver_address(address) - found.base;
    return {found.managed != 0 ? memory_kind::managed : unmanaged,
            offset < found.size ? found.size - offset : SIZE_MAX};
  }

  static device_block block_of(const void* address) noexcept {
    const attributes found(address);
    if (found.type == 0 || found.context == nullptr) return {};
    return {reinterpret_cast<void*>(found.base), id_of(found.context)};
  }

  static void* try_allocate(std::size_t bytes) {
    CUdeviceptr address = 0;
    const CUresult status = driver().memory_allocate(&address, bytes);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    check(status, "cuMemAlloc");
    return reinterpret_cast<void*>(address);
  }

  static bool free(void* base) noexcept {
    const relaxed_capture relaxed;
    const context_switch owner(attributes(base).context);
    return driver().memory_free(driver_address(base)) == CUDA_SUCCESS;
  }

  static bool try_pin(void* first, std::size_t bytes) {
    // Else a write after a fork could move the parent to a copy of the page that the device sees.
    madvise(first, bytes, MADV_DONTFORK);
    return driver().host_register(first, bytes, CU_MEMHOSTREGISTER_PORTABLE) == CUDA_SUCCESS;
  }

  static void unpin(void* first) noexcept {
    const relaxed_capture relaxed;
    const context_switch owner(attributes(first).context);
    driver().host_unregister(first);
  }

 private:
  /// All zero for memory that CUDA does not know, and before CUDA starts or after it stops.
  struct attributes {
    unsigned type = 0;
    unsigned managed = 0;
    CUdeviceptr base = 0;
    std::size_t size = 0;
    CUcontext context = nullptr;

    explicit attributes(const void* address) {
      CUpointer_attribute keys[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                    CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                    CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                    CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_CONTEXT};
      void* values[] = {&type, &managed, &base, &size, static_cast<void*>(&context)};
      driver().pointer_attributes(std::size(keys), keys, values, driver_address(address));
    }
  };
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
