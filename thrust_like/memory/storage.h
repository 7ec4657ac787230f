// Owned, uninitialised memory from an allocator, or from the pool of a stream.
#pragma once

#include <thrust_like/memory/allocators.h>
#include <thrust_like/memory/home.h>

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

template <class Allocator>
inline constexpr bool library_allocator = false;

template <class T, memory_kind Kind, caching Caching>
inline constexpr bool library_allocator<block_allocator<T, Kind, Caching>> = true;

template <class Allocator>
class storage {
  using traits = std::allocator_traits<Allocator>;
  using element = typename traits::value_type;

 public:
  using pointer = typename traits::pointer;

  explicit storage(const Allocator& allocator) noexcept : allocator_(allocator) {}

  explicit storage(std::size_t capacity, const Allocator& allocator = Allocator())
      : storage(allocator) {
    if (capacity != 0) hold(traits::allocate(allocator_, capacity), capacity);
  }

  /// On the stream of `beside`, and that stream's device.
  storage(std::size_t capacity, const Allocator& allocator, const home& beside)
      : storage(allocator) {
    home_ = beside.neighbour();
    if (capacity == 0) return;
    const stream_call<default_runtime> call({home_->stream().handle});
    if constexpr (std::is_same_v<Allocator, device_allocator<element>>) {
      const std::size_t bytes = detail::with_room_to_align<element>(capacity * sizeof(element));
      if (void* base = home_->try_allocate(call.context(), bytes)) {
        hold(pointer(reinterpret_cast<element*>(align_up(base, alignof(element)))), capacity);
      }
    }
    if (!pooled()) hold(traits::allocate(allocator_, capacity), capacity);
    home_->cover(address(), bytes());
  }

  /// Memory to take this one's place: on its device, if it has ever been on one.
  storage successor(std::size_t capacity) const {
    const bool anchored = anchor_ && anchor_->alive();
    if (!anchored && (capacity_ == 0 || !exists())) return storage(capacity, allocator_);
    const auto scope = detail::naming_errors("vector", [&] {
      return anchored ? default_runtime::scope(anchor_->get())
                      : default_runtime::scope(nullptr, address());
    });
    storage fresh(capacity, allocator_);
    if (capacity == 0) {
      fresh.anchor_ = detail::naming_errors(
          "vector", [&] { return &device_heaps<default_runtime>::of(scope.context()).anchor(); });
    }
    return fresh;
  }

  storage(storage&& other) noexcept : allocator_(other.allocator_) { swap_memory(other); }
  storage& operator=(storage&&) = delete;

  ~storage() {
    const bool from_allocator = capacity_ != 0 && !pooled();
    home_.reset();
    if (from_allocator && exists()) traits::deallocate(allocator_, data_, capacity_);
  }

  pointer data() const noexcept { return data_; }
  const void* address() const noexcept { return detail::raw_address(data_); }
  std::size_t capacity() const noexcept { return capacity_; }
  std::size_t bytes() const noexcept { return capacity_ * sizeof(element); }
  const Allocator& allocator() const noexcept { return allocator_; }

  /// Null unless it was made on a stream.
  home* place() const noexcept { return home_.get(); }
  bool pooled() const noexcept { return home_ && home_->pooled(); }

  /// False after a device reset, when the address may be another vector's.
  bool exists() const noexcept { return pooled() ? home_->exists() : context_ == context(); }

  /// For last work on it, when its stream may be gone if it is borrowed: waits for the device, and
  /// leaves the memory to the default stream.
  void leave_borrowed_stream() noexcept {
    if (!home_ || home_->stream().owner) return;
    home_.reset();
    try {
      const default_runtime::scope scope(nullptr, address());
      default_runtime::wait_for_device();
    } catch (...) {  // NOLINT(bugprone-empty-catch): a broken device runs nothing any more
    }
  }

  /// For equal allocators, or together with `swap_allocators`. The stream goes with the memory.
  void swap_memory(storage& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    std::swap(context_, other.context_);
    std::swap(home_, other.home_);
    std::swap(anchor_, other.anchor_);
  }

  void swap_allocators(storage& other) noexcept {
    using std::swap;
    swap(allocator_, other.allocator_);
  }

 private:
  void hold(pointer data, std::size_t capacity) noexcept {
    data_ = data;
    capacity_ = capacity;
    if (!pooled()) context_ = context();
  }

  context_id context() const noexcept {
    if constexpr (library_allocator<Allocator>) {
      if (capacity_ != 0) return default_runtime::locate(address()).context;
    }
    return no_context;
  }

  [[no_unique_address]] Allocator allocator_;
  pointer data_ = nullptr;
  std::size_t capacity_ = 0;
  context_id context_ = no_context;
  std::shared_ptr<home> home_;
  const default_runtime::owned_stream* anchor_ = nullptr;  // once it has given its memory up
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
