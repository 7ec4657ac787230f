// Owned, uninitialised memory from an allocator.
#pragma once

#include <thrust_like/memory/allocators.h>

#include <cstddef>
#include <memory>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Allocator>
class storage {
  using traits = std::allocator_traits<Allocator>;

 public:
  using pointer = typename traits::pointer;

  explicit storage(std::size_t capacity, const Allocator& allocator = Allocator())
      : allocator_(allocator),
        data_(capacity == 0 ? nullptr : traits::allocate(allocator_, capacity)),
        capacity_(capacity) {}

  storage(storage&& other) noexcept : allocator_(other.allocator_) { swap_memory(other); }
  storage& operator=(storage&&) = delete;

  ~storage() {
    if (capacity_ != 0) traits::deallocate(allocator_, data_, capacity_);
  }

  pointer data() const noexcept { return data_; }
  std::size_t capacity() const noexcept { return capacity_; }
  const Allocator& allocator() const noexcept { return allocator_; }

  /// For equal allocators, or together with `swap_allocators`.
  void swap_memory(storage& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
  }

  void swap_allocators(storage& other) noexcept {
    using std::swap;
    swap(allocator_, other.allocator_);
  }

 private:
  [[no_unique_address]] Allocator allocator_;
  pointer data_ = nullptr;
  std::size_t capacity_ = 0;
};

/// Scratch memory on the current device. It may be dropped while queued work still uses it.
template <class T, device_tag System>
using temporary_array = storage<block_allocator<T, System, caching::on>>;

}  // namespace THRUST_LIKE_NAMESPACE::detail
