// A vector's memory and size, and the few ways in which they change.
#pragma once

#include <thrust_like/container/elements.h>
#include <thrust_like/memory/storage.h>
#include <thrust_like/transfer/settle.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

/// New elements come from a `construct(ops, out)` that makes them all or none. Whenever memory has
/// to be allocated, a failure leaves the contents as they were.
template <class T, class System, class Allocator>
class vector_core {
 public:
  using element_ops = elements<T, System, Allocator>;
  using iterator = tagged_ptr<T, System>;

  explicit vector_core(const Allocator& allocator) : storage_(allocator) {}
  /// On the stream of `beside`, if that is set.
  vector_core(const Allocator& allocator, const home* beside)
      : storage_(allocate(0, allocator, beside)) {}
  vector_core(vector_core&& other) noexcept
      : storage_(std::move(other.storage_)), size_(std::exchange(other.size_, 0)) {}
  vector_core& operator=(vector_core&&) = delete;
  ~vector_core() { vacate(); }

  const storage<Allocator>& memory() const noexcept { return storage_; }
  element_ops ops(bool waits = true) const { return element_ops(storage_.allocator(), waits); }
  iterator begin() const noexcept { return start_of(storage_); }
  iterator end() const noexcept { return begin() + size_; }
  std::size_t size() const noexcept { return size_; }

  std::size_t max_size() const noexcept {
    return std::min<std::size_t>(max_count<T>,
                                 std::allocator_traits<Allocator>::max_size(storage_.allocator()));
  }

  void truncate(std::size_t size) noexcept {
    // After a reset, or at exit, elements on the device are gone with it.
    if (!device_tag<System> || std::is_trivially_destructible_v<T> || storage_.exists()) {
      ops().destroy(begin() + size, size_ - size);
    }
    size_ = size;
  }

  /// Takes the elements of `other`, and its allocator too if `WithAllocator`.
  template <bool WithAllocator>
  void swap(vector_core& other) noexcept {
    if constexpr (WithAllocator) storage_.swap_allocators(other.storage_);
    storage_.swap_memory(other.storage_);
    std::swap(size_, other.size_);
  }

  /// `capacity` is at least the size.
  void reallocate(std::size_t capacity) {
    move_around(allocate(capacity), size_, 0, [](element_ops&, iterator) {});
  }

  /// Replaces the contents with `count` elements in new memory. It needs no way to move or assign.
  template <class Construct>
  void rebuild(std::size_t count, Construct construct, bool waits = true) {
    element_ops operations = ops(waits);
    storage<Allocator> fresh = allocate(count);
    construct(operations, start_of(fresh));
    adopt(fresh, count);
  }

  /// Replaces the contents with `count` new elements. `assign(out, n)` overwrites the first `n`,
  /// and `construct(ops, out, skip)` makes those after the first `skip`.
  template <class Assign, class Construct>
  void replace(std::size_t count, Assign assign, Construct construct) {
    if (count > capacity()) {
      rebuild(count, [&](element_ops& operations, iterator out) { construct(operations, out, 0); });
    } else if (count <= size_) {
      assign(begin(), count);
      truncate(count);
    } else {
      // Bytes need no live object, so that one transfer does it all.
      const std::size_t live = byte_copyable<T> ? 0 : size_;
      assign(begin(), live);
      element_ops operations = ops();
      construct(operations, begin() + live, live);
      size_ = count;
    }
  }

  /// Adds `count` elements at the end. They may be made from elements of this vector.
  template <class Construct>
  void append(std::size_t count, Construct construct) {
    if (!has_room(count)) return grow(size_, count, construct);
    element_ops operations = ops();
    construct(operations, end());
    size_ += count;
  }

  /// Adds `count` elements before `index`. Byte-copyable ones must not be made from this vector's.
  template <class Construct>
  void insert(std::size_t index, std::size_t count, Construct construct) {
    if (!has_room(count)) return grow(index, count, construct);
    if (count == 0) return;
    const iterator gap = begin() + index;
    const std::size_t tail = size_ - index;
    if constexpr (byte_copyable<T>) {
      element_ops operations = ops();
      operations.shift(gap + count, tail, gap);
      try {
        construct(operations, gap);
      } catch (...) {
        operations.shift(gap, tail, gap + count);
        throw;
      }
      size_ += count;
    } else {
      append(count, construct);
      try {
        ops().rotate(gap, tail, count);
      } catch (...) {
        // On the device it allocates before it moves any of the old ones.
        if constexpr (device_tag<System>) truncate(size_ - count);
        throw;
      }
    }
  }

  void erase(std::size_t index, std::size_t count) {
    if (count == 0) return;
    element_ops::shift(begin() + index, size_ - index - count, begin() + index + count);
    truncate(size_ - count);
  }

 private:
  static iterator start_of(const storage<Allocator>& memory) noexcept {
    return iterator(detail::raw_address(memory.data()));
  }

  std::size_t capacity() const {
    // Stating the bounds keeps GCC from warning of copies that cannot happen.
    if (storage_.capacity() > max_count<T> || size_ > storage_.capacity()) __builtin_unreachable();
    return storage_.capacity();
  }
  bool has_room(std::size_t count) const { return count <= capacity() - size_; }

  storage<Allocator> allocate(std::size_t capacity) const {
    if (capacity > max_size()) detail::throw_too_long("vector", capacity, sizeof(T));
    if constexpr (device_tag<System>) {
      if (!storage_.place()) return storage_.successor(capacity);
    }
    return allocate(capacity, storage_.allocator(), storage_.place());
  }

  static storage<Allocator> allocate(std::size_t capacity, const Allocator& allocator,
                                     [[maybe_unused]] const home* beside) {
    if constexpr (device_tag<System>) {
      if (beside) {
        return detail::as_call("vector",
                               [&] { return storage<Allocator>(capacity, allocator, *beside); });
      }
    }
    storage<Allocator> fresh(capacity, allocator);
    // Memory from another allocator may be pinned, shared or mapped, and is left as it is.
    if constexpr (std::is_same_v<Allocator, std::allocator<T>>) {
      prefer_huge_pages(fresh.data(), capacity * sizeof(T));
    }
    return fresh;
  }

  /// Doubles, so that growth is amortised, unless only what is needed fits in memory. It starts at
  /// a cache line, since less saves little memory and costs several growths.
  storage<Allocator> allocate_more(std::size_t count) const {
    if (count > max_size()) detail::throw_too_long("vector", count, sizeof(T));
    const std::size_t needed = size_ + count;
    const std::size_t doubled =
        std::min(std::max(2 * size_, cache_line_bytes / sizeof(T)), max_size());
    if (doubled <= needed) return allocate(needed);
    try {
      return allocate(doubled);
    } catch (const std::bad_alloc&) {
      return allocate(needed);
    }
  }

  /// Out of line, so that a loop of `push_back`s keeps its registers.
  template <class Construct>
  [[gnu::noinline]] void grow(std::size_t index, std::size_t count, Construct construct) {
    move_around(allocate_more(count), index, count, construct);
  }

  /// Makes `count` elements at `index` of `fresh`, and moves the present ones in around them.
  template <class Construct>
  void move_around(storage<Allocator> fresh, std::size_t index, std::size_t count,
                   Construct construct) {
    detail::naming_errors("vector", [&] { follow_transfers(); });
    element_ops operations = ops();
    const iterator first = start_of(fresh);
    construct(operations, first + index);
    operations.unless_thrown(first + index, count,
                             [&] { operations.construct_moved(first, index, begin()); });
    operations.unless_thrown(first, index + count, [&] {
      operations.construct_moved(first + index + count, size_ - index, begin() + index);
    });
    adopt(fresh, size_ + count);
  }

  /// What this vector does next comes after the library's pending transfers on it.
  void follow_transfers() const {
    if constexpr (device_tag<System>) {
      if (storage_.pooled()) return storage_.place()->follow_visits();
    }
    settle(storage_.address(), storage_.bytes());
  }

  /// Comes before the memory is released.
  void vacate() noexcept {
    try {
      follow_transfers();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the release then waits for the device
    }
    if constexpr (device_tag<System> && !std::is_trivially_destructible_v<T>) {
      if (size_ > 0) storage_.leave_borrowed_stream();
    }
    truncate(0);
  }

  void adopt(storage<Allocator>& fresh, std::size_t size) noexcept {
    vacate();
    storage_.swap_memory(fresh);
    size_ = size;
  }

  storage<Allocator> storage_;
  std::size_t size_ = 0;
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
