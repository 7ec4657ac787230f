// The `map` verb: a view on the host of a range on the device.
#pragma once

#include <thrust_like/algorithm/prefetch.h>
#include <thrust_like/algorithm/uninitialized.h>
#include <thrust_like/memory/storage.h>
#include <thrust_like/transfer/failure.h>
#include <thrust_like/transfer/settle.h>

#include <cstddef>
#include <exception>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

template <bool Reads, bool Writes>
struct map_access {
  static constexpr bool reads = Reads;
  static constexpr bool writes = Writes;
};

}  // namespace detail

/// The view is constant, and is never written back.
inline constexpr detail::map_access<true, false> map_read;
/// The view starts with the range's values, and is written back.
inline constexpr detail::map_access<true, true> map_write;
/// The view starts with no values in particular, and is written back.
inline constexpr detail::map_access<false, true> map_overwrite;

/// A contiguous range on the host, which `map` gives. It is empty once unmapped or moved from.
template <class Iterator, class Access>
class THRUST_LIKE_NODISCARD_TYPE mapping {
  using runtime = detail::runtime_for<Iterator>;
  static_assert(detail::random_access<Iterator>, "map needs a range with random access");
  static_assert(
      !Access::writes || requires(Iterator at, std::iter_value_t<Iterator> value) { *at = value; },
      "a constant range can only be mapped with map_read");

 public:
  using value_type = std::iter_value_t<Iterator>;
  using element_type = std::conditional_t<Access::writes, value_type, const value_type>;
  using iterator = element_type*;
  using size_type = std::size_t;

  template <detail::policy Policy>
  mapping(const Policy& policy, Iterator first, std::size_t count)
      : first_(first), stream_(detail::share_stream(policy)) {
    const detail::call_order order(policy, count, first);
    if (count == 0) return;
    const within blocking(order.blocking());
    if (!map_in_place(blocking, count)) map_to_buffer(blocking, count);
    size_ = count;
  }

  mapping(mapping&& other) noexcept : first_(other.first_) { swap(other); }

  /// Ends its present view first, as the destructor does.
  mapping& operator=(mapping&& other) noexcept {
    mapping taken = std::move(other);
    swap(taken);
    return *this;
  }

  /// Unmaps, and gives a failure to the failure handler. While an exception unwinds past it,
  /// nothing is written back.
  ~mapping() {
    try {
      if (std::uncaught_exceptions() <= exceptions_) unmap();
    } catch (...) {
      detail::report_failure(std::current_exception());
    }
    release();
  }

  /// Writes the view back, unless it is for reading, and returns when the data has arrived. If it
  /// throws, the view is released all the same.
  void unmap() {
    if (size_ == 0) return;
    try {
      detail::as_call("unmap", [&] { write_back(within({stream_.handle})); });
    } catch (...) {
      release();
      throw;
    }
    release();
  }

  iterator begin() const noexcept { return data_; }
  iterator end() const noexcept { return data_ + size_; }
  iterator data() const noexcept { return data_; }
  size_type size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  element_type& operator[](size_type index) const noexcept { return data_[index]; }

 private:
  using buffer = detail::storage<std::allocator<value_type>>;
  using host_pointer = detail::tagged_ptr<value_type, host_system_tag>;
  // Bare pointers under an adaptor count as the device's, as the range is.
  using within = detail::call_policy<device_system_tag>;

  bool map_in_place([[maybe_unused]] const within& policy, [[maybe_unused]] std::size_t count) {
    if constexpr (detail::contiguous<Iterator>) {
      element_type* address = detail::raw_address(first_);
      detail::require_address(address);
      const memory_kind kind = runtime::locate(address).kind;
      if (kind == memory_kind::device) return false;
      migrates_ =
          kind == memory_kind::managed && count * sizeof(value_type) >= detail::min_prefetch_bytes;
      detail::stream_order order = policy.order;
      order.orders_host_work = order.orders_host_work || kind != memory_kind::pageable;
      if (migrates_) {
        detail::verbs::prefetch(detail::call_policy<host_system_tag>(order), first_,
                                detail::advanced(first_, count));
      }
      detail::begin_host_work<runtime>(order);
      data_ = address;
    }
    return data_ != nullptr;
  }

  void map_to_buffer(const within& policy, std::size_t count) {
    buffer fresh(count);
    detail::prefer_huge_pages(fresh.data(), fresh.bytes());
    if constexpr (Access::reads) {
      detail::verbs::uninitialized_copy_n(policy, first_, count, host_pointer(fresh.data()));
    } else {
      const detail::stream_call<runtime> refuses_capture(policy.order);
      detail::fault_in(fresh.data(), fresh.bytes());
      std::uninitialized_default_construct_n(fresh.data(), count);
    }
    buffer_.swap_memory(fresh);
    data_ = buffer_.data();
  }

  void write_back(const within& policy) {
    if (migrates_) return detail::verbs::prefetch(policy, data_, data_ + size_);
    if constexpr (Access::writes) {
      if (buffer_.capacity() == 0) return;
      detail::settle(buffer_.data(), buffer_.bytes());
      detail::verbs::copy_n(policy, host_pointer(buffer_.data()), size_, first_);
    }
  }

  void release() noexcept {
    buffer released = std::move(buffer_);
    detail::settle(released.data(), released.bytes());
    std::destroy_n(released.data(), released.capacity());
    data_ = nullptr;
    size_ = 0;
  }

  void swap(mapping& other) noexcept {
    std::swap(first_, other.first_);
    std::swap(stream_, other.stream_);
    buffer_.swap_memory(other.buffer_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(migrates_, other.migrates_);
  }

  Iterator first_;
  detail::shared_stream stream_;
  buffer buffer_{std::allocator<value_type>()};  // empty if the range is mapped in place
  element_type* data_ = nullptr;
  std::size_t size_ = 0;
  bool migrates_ = false;
  int exceptions_ = std::uncaught_exceptions();
};

namespace detail::verbs {

template <policy Policy, class Iterator, bool Reads, bool Writes>
mapping<Iterator, map_access<Reads, Writes>> map(const Policy& policy, Iterator first,
                                                 Iterator last,
                                                 map_access<Reads, Writes> /*access*/) {
  return {policy, first, detail::length_of("map", first, last)};
}

template <policy Policy, any_range Range, class Access>
auto map(const Policy& policy, Range&& range, Access access) {
  static_assert(outlives_call<Range>, "a temporary would be gone before its map");
  return verbs::map(policy, std::ranges::begin(range), std::ranges::end(range), access);
}

}  // namespace detail::verbs

/// `map([policy,] first, last, access)` or `map([policy,] range, access)` gives a `mapping` of a
/// range on the device, for `map_read`, `map_write` or `map_overwrite`. Contiguous pinned and
/// managed ranges are mapped in place. It follows earlier work on the policy's stream, always
/// blocks, and throws as `copy` does. The mapping is valid as long as the range's iterators are.
THRUST_LIKE_DEFINE_NODISCARD_VERB(map);

}  // namespace THRUST_LIKE_NAMESPACE
