// Owned, uninitialised memory from an allocator.
#pragma once

#include <thrust_like/memory/allocators.h>

#include <cstddef>
#include <memory>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Allocator>
inline constexpr bool library_allocator = false;

template <class T, class System, caching Caching>
inline constexpr bool library_allocator<block_allocator<T, System, Caching>> = true;

template <class Allocator>
class storage {
  using traits = std::allocator_traits<Allocator>;

 public:
  using pointer = typename traits::pointer;

  explicit storage(const Allocator& allocator) noexcept : allocator_(allocator) {}

  explicit storage(std::size_t capacity, const Allocator& allocator = Allocator())
      : allocator_(allocator),
        data_(capacity == 0 ? nullptr : traits::allocate(allocator_, capacity)),
        capacity_(capacity) {}

  storage(storage&& other) noexcept : allocator_(other.allocator_) { swap_memory(other); }
  storage& operator=(storage&&) = delete;

  ~storage() {
    // After a device reset the address may be another vector's.
    if (capacity_ != 0 && context_ == context()) traits::deallocate(allocator_, data_, capacity_);
  }

  pointer data() const noexcept { return data_; }
  std::size_t capacity() const noexcept { return capacity_; }
  const Allocator& allocator() const noexcept { return allocator_; }

  /// For equal allocators, or together with `swap_allocators`.
  void swap_memory(storage& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    std::swap(context_, other.context_);
  }

  void swap_allocators(storage& other) noexcept {
    using std::swap;
    swap(allocator_, other.allocator_);
  }

 private:
  context_id context() const noexcept {
    if constexpr (library_allocator<Allocator>) {
      if (capacity_ != 0) return runtime_t<iterator_system_t<pointer>>::locate(data_.get()).context;
    }
    return no_context;
  }

  [[no_unique_address]] Allocator allocator_;
  pointer data_ = nullptr;
  std::size_t capacity_ = 0;
  context_id context_ = context();
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
