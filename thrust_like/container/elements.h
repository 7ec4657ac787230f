// How a vector makes, assigns, moves and destroys runs of elements in its system.
#pragma once

#include <thrust_like/algorithm/copy.h>
#include <thrust_like/memory/tagged_ptr.h>
#include <thrust_like/transfer/fill_bytes.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>

namespace THRUST_LIKE_NAMESPACE {

/// Asks a vector for elements that are default-initialised, which leaves plain ones as they are.
inline constexpr struct default_init_t {
} default_init;

/// Asks a vector to leave new elements as they are. They must be trivial to default-construct.
inline constexpr struct no_init_t {
} no_init;

namespace detail {

/// Byte-copyable elements are handled in bulk, and others one at a time through the allocator.
/// Each `construct` either makes all of its elements or leaves none.
template <class T, class System, class Allocator>
class elements {
  using traits = std::allocator_traits<Allocator>;

 public:
  using iterator = tagged_ptr<T, System>;
  static constexpr bool on_host = !device_tag<System>;

  explicit elements(const Allocator& allocator) : allocator_(allocator) {
    static_assert(on_host || byte_copyable<T>, "a device vector needs byte-copyable elements");
  }

  template <class Input>
  void construct_from(iterator out, std::size_t count, Input first) {
    if constexpr (copies_as_bytes<Input, iterator> || on_device<Input> || !on_host) {
      assign_from(out, count, first);
    } else {
      construct_each(out, count, [&](T* at) {
        traits::construct(allocator_, at, *first);
        ++first;
      });
    }
  }

  template <class... Arguments>
  void construct_one(iterator out, Arguments&&... arguments) {
    if constexpr (on_host) {
      traits::construct(allocator_, out.get(), std::forward<Arguments>(arguments)...);
    } else {
      *out = T(std::forward<Arguments>(arguments)...);
    }
  }

  void construct(iterator out, std::size_t count, const T& value) {
    if constexpr (byte_copyable<T>) {
      assign(out, count, value);
    } else {
      construct_each(out, count, [&](T* at) { traits::construct(allocator_, at, value); });
    }
  }

  void construct(iterator out, std::size_t count) {
    if constexpr (byte_copyable<T> && (!on_host || std::is_trivially_default_constructible_v<T>)) {
      assign(out, count, T());
    } else {
      construct_each(out, count, [&](T* at) { traits::construct(allocator_, at); });
    }
  }

  void construct(iterator out, std::size_t count, default_init_t /*how*/) {
    if constexpr (!std::is_trivially_default_constructible_v<T>) construct(out, count);
  }

  void construct(iterator /*out*/, std::size_t /*count*/, no_init_t /*how*/) {
    static_assert(std::is_trivially_default_constructible_v<T>,
                  "no_init needs elements that are trivial to construct: use default_init");
  }

  /// Makes elements in new memory from old ones, which keep their values if this throws.
  void construct_moved(iterator out, std::size_t count, iterator first) {
    if constexpr (byte_copyable<T>) {
      shift(out, count, first);
    } else {
      construct_each(out, count, [&](T* at) {
        traits::construct(allocator_, at, std::move_if_noexcept(*first++));
      });
    }
  }

  template <class Input>
  static void assign_from(iterator out, std::size_t count, Input first) {
    verbs::copy_n(no_policy{}, first, count, out);
  }

  static void assign(iterator out, std::size_t count, const T& value) {
    if constexpr (on_host) {
      std::fill_n(out.get(), count, value);
    } else if (count > 0) {
      detail::fill_bytes<runtime_t<System>>({}, detail::bytes_at(out), count * sizeof(T),
                                            detail::bytes_at(std::addressof(value)), sizeof(T));
    }
  }

  /// Moves values toward the front, or either way if they are byte-copyable.
  static void shift(iterator out, std::size_t count, iterator first) {
    if constexpr (!on_host) {
      assign_from(out, count, first);
    } else if constexpr (byte_copyable<T>) {
      if (count > 0) std::memmove(bytes_at(out), bytes_at(first), count * sizeof(T));
    } else {
      std::move(first, first + count, out);
    }
  }

  void destroy(iterator first, std::size_t count) noexcept {
    if constexpr (!byte_copyable<T>) {
      for (std::size_t at = 0; at < count; ++at) traits::destroy(allocator_, first.get() + at);
    }
  }

  /// Runs `next_step`, and destroys these elements if it throws.
  template <class Step>
  void unless_thrown(iterator first, const std::size_t& count, Step next_step) {
    try {
      next_step();
    } catch (...) {
      destroy(first, count);
      throw;
    }
  }

 private:
  template <class Make>
  void construct_each(iterator out, std::size_t count, Make make) {
    std::size_t made = 0;
    unless_thrown(out, made, [&] {
      for (; made < count; ++made) make(out.get() + made);
    });
  }

  Allocator allocator_;
};

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
