// CUDA's memory: allocation, pinning, and facts about a pointer.
#pragma once

#include <thrust_like/system/cuda/scope.h>

#include <sys/mman.h>

#include <cstddef>

namespace THRUST_LIKE_NAMESPACE::detail {

struct cuda_memory {
  static pointer_facts locate(const void* address) noexcept {
    const pointer_attributes found(address);
    if (found.type == 0) return {};
    const memory_kind unmanaged =
        found.type == CU_MEMORYTYPE_HOST ? memory_kind::pinned : memory_kind::device;
    const std::size_t offset = driver_address(address) - found.base;
    return {found.managed != 0 ? memory_kind::managed : unmanaged,
            offset < found.size ? found.size - offset : SIZE_MAX,
            reinterpret_cast<void*>(found.base), found.context ? id_of(found.context) : no_context};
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
    const context_switch owner(pointer_attributes(base).context);
    return driver().memory_free(driver_address(base)) == CUDA_SUCCESS;
  }

  static bool try_pin(void* first, std::size_t bytes) {
    // Else a write after a fork could move the parent to a copy of the page that the device sees.
    madvise(first, bytes, MADV_WIPEONFORK);
    return driver().host_register(first, bytes, CU_MEMHOSTREGISTER_PORTABLE) == CUDA_SUCCESS;
  }

  static void unpin(void* first) noexcept {
    const relaxed_capture relaxed;
    const context_switch owner(pointer_attributes(first).context);
    driver().host_unregister(first);
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
