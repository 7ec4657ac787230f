// Allocators of device, managed and pinned memory.
#pragma once

#include <thrust_like/detail/checked_size.h>
#include <thrust_like/memory/device_heap.h>
#include <thrust_like/memory/tagged_ptr.h>
#include <thrust_like/system/error.h>

#include <cstddef>
#include <type_traits>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

enum class caching : bool { off, on };

/// Each allocation is a whole block on the current device, valid on every stream.
template <class T, memory_kind Kind, caching Caching = caching::off>
class block_allocator {
  using system = std::conditional_t<Kind == memory_kind::device, device_system_tag, universal_tag>;
  using runtime = runtime_t<system>;

 public:
  using value_type = T;
  using pointer = tagged_ptr<T, system>;
  using const_pointer = tagged_ptr<const T, system>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using is_always_equal = std::true_type;

  template <class U>
  struct rebind {
    using other = block_allocator<U, Kind, Caching>;
  };

  block_allocator() = default;
  template <class U>
  constexpr block_allocator(const block_allocator<U, Kind, Caching>& /*other*/) noexcept {}

  /// Null for no elements. Throws `std::length_error`, `std::bad_alloc` or `system_error`.
  [[nodiscard]] pointer allocate(size_type count) const {
    if (count == 0) return nullptr;
    const std::size_t bytes = block_bytes(detail::checked_bytes<T>("allocate", count));
    void* base = detail::as_call("allocate", [&] { return obtain(bytes); });
    return pointer(reinterpret_cast<T*>(detail::align_up(base, alignof(T))));
  }

  /// Work queued on any stream may still be using the memory.
  void deallocate(pointer address, size_type count) const noexcept {
    if (!address) return;
    const pointer_facts block = runtime::locate(address.get());
    if (block.context == no_context) return;  // it went with its device
    if constexpr (Caching == caching::on) {
      device_heaps<runtime>::of(block.context)
          .cache()
          .give(block.base, block_bytes(count * sizeof(T)));
    } else {
      runtime::free(block.base);
    }
  }

  constexpr size_type max_size() const noexcept { return max_count<T>; }

  friend constexpr bool operator==(block_allocator, block_allocator) noexcept { return true; }

 private:
  static std::size_t block_bytes(std::size_t bytes) {
    bytes = detail::with_room_to_align<T>(bytes);
    return Caching == caching::on ? block_cache<runtime>::block_bytes(bytes) : bytes;
  }

  static void* obtain(std::size_t bytes) {
    const typename runtime::scope scope(nullptr);
    auto& heap = device_heaps<runtime>::of(scope.context());
    return Caching == caching::on ? heap.obtain(bytes) : heap.allocate(bytes, Kind);
  }
};

}  // namespace detail

/// The allocator of `device_vector`. It keeps up to 128 MiB of small blocks for reuse.
template <class T>
using device_allocator = detail::block_allocator<T, memory_kind::device, detail::caching::on>;

/// Never caches: each allocation has its exact size, and releasing it waits for the device.
template <class T>
using device_malloc_allocator = detail::block_allocator<T, memory_kind::device>;

/// Managed memory, which moves to whichever side touches it. Releasing it waits for the device.
template <class T>
using universal_allocator = detail::block_allocator<T, memory_kind::managed>;

/// Pinned host memory, which the device reaches across the link. Releasing it waits for the device.
template <class T>
using universal_host_pinned_allocator = detail::block_allocator<T, memory_kind::pinned>;

/// Uninitialised memory for `count` elements, or bytes if `T` is `void`. Throws as `allocate` does.
template <class T = void>
[[nodiscard]] device_ptr<T> device_malloc(std::size_t count) {
  using element = std::conditional_t<std::is_void_v<T>, std::byte, T>;
  return device_malloc_allocator<element>().allocate(count);
}

/// Releases what `device_malloc` gave, after waiting for the device.
inline void device_free(device_ptr<void> address) noexcept {
  device_malloc_allocator<std::byte>().deallocate(device_ptr<std::byte>(address), 0);
}

}  // namespace THRUST_LIKE_NAMESPACE
