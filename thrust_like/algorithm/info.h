// `get_info`, and the list of devices.
#pragma once

#include <thrust_like/memory/device_heap.h>
#include <thrust_like/system/device_info.h>
#include <thrust_like/system/error.h>
#include <thrust_like/system/stream.h>
#include <thrust_like/traits/iterator.h>
#include <thrust_like/transfer/staging.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace THRUST_LIKE_NAMESPACE {

namespace detail {

template <class Stream>
concept any_stream = std::convertible_to<const Stream&, stream_name>;

// Each spelling of an object becomes the one that the systems answer for.

inline device_id subject_of(device_id id) { return id; }

template <any_stream Stream>
default_runtime::scope subject_of(const Stream& stream) {
  return default_runtime::scope(stream_name(stream).handle);
}

inline memory_at subject_of(const volatile void* address) {
  return {const_cast<const void*>(address)};
}

// Asking whether a `tl::stream` is an iterator does not compile, so streams are ruled out first.
template <class Iterator>
  requires std::is_class_v<Iterator> && (!any_stream<Iterator>) && contiguous<Iterator>
memory_at subject_of(const Iterator& position) {
  return detail::subject_of(detail::raw_address(position));
}

/// The system's answers, and those that are found the same way on every system.
struct built_in_info : default_info {
  using runtime = default_runtime;
  using default_info::answer;

  static std::size_t answer(info::staging_bytes, device_id id) {
    return staging_pools<runtime>::of(context_of(id)).pinned_bytes();
  }

  static std::size_t answer(info::cached_bytes, device_id id) {
    return device_heaps<runtime>::of(context_of(id)).idle_bytes();
  }

  static memory_kind answer(info::memory_kind, memory_at memory) {
    return runtime::locate(memory.address).kind;
  }

  static std::optional<device_id> answer(info::owning_device, memory_at memory) {
    if (answer(info::memory_kind{}, memory) == memory_kind::pageable) return std::nullopt;
    return device_of(memory.address);
  }

  static const void* answer(info::allocation_base, memory_at memory) {
    const pointer_facts facts = runtime::locate(memory.address);
    return facts.extent == SIZE_MAX ? nullptr : facts.base;
  }

  static std::size_t answer(info::allocation_bytes, memory_at memory) {
    const pointer_facts facts = runtime::locate(memory.address);
    return facts.extent == SIZE_MAX ? 0 : bytes_apart(memory.address, facts.base) + facts.extent;
  }

  static bool answer(info::capturing, const runtime::scope& scope) {
    return runtime::capturing(scope.stream());
  }

  static bool answer(info::idle, const runtime::scope& scope) {
    return runtime::idle(uncaptured(scope));
  }

  static std::uint64_t answer(info::id, const runtime::scope& scope) {
    return runtime::stream_id(uncaptured(scope));
  }

 private:
  /// The stream, for a question that would spoil its capture.
  static stream_handle uncaptured(const runtime::scope& scope) {
    detail::require_no_capture<runtime>(scope.stream());
    return scope.stream();
  }
};

template <class Key>
concept info_key = std::derived_from<Key, info::key<typename Key::type>>;

/// A key, or the type that the answer to a run-time key is to have.
template <class Key>
concept key_or_number = info_key<Key> || std::is_arithmetic_v<Key> || std::is_enum_v<Key>;

template <class Key>
using asked_key = std::conditional_t<info_key<Key>, Key, run_time_key>;

template <class Key, class... Arguments>
concept answers_itself = requires(const Arguments&... arguments) {
  { Key::answer(arguments...) } -> std::convertible_to<typename Key::type>;
};

template <class Key, class Object, class... Inputs>
concept answered_by_system = requires(const Object& object, const Inputs&... inputs) {
  built_in_info::answer(asked_key<Key>{}, detail::subject_of(object), inputs...);
};

inline void require_device(const char* call, device_id id) {
  const int count = detail::as_call(call, default_info::device_count);
  if (id.get() >= 0 && id.get() < count) return;
  throw std::invalid_argument(formatted("thrust_like::%s: there is no device %d; the last is %d",
                                        call, id.get(), count - 1));
}

template <class Argument>
void require_if_device(const Argument& argument) {
  if constexpr (std::same_as<Argument, device_id>) detail::require_device("get_info", argument);
}

}  // namespace detail

/// The type that `get_info<Key>` returns.
template <detail::key_or_number Key>
using info_t =
    typename std::conditional_t<detail::info_key<Key>, Key, std::type_identity<Key>>::type;

/// Whether `get_info<Key>` takes these arguments on this device system.
template <class Key, class Object, class... Inputs>
concept has_info =
    detail::key_or_number<Key> && (detail::answers_itself<Key, Object, Inputs...> ||
                                   detail::answered_by_system<Key, Object, Inputs...>);

namespace detail {

template <class Key>
struct info_getter {
  template <class Object, class... Inputs>
  [[gnu::visibility("hidden")]] info_t<Key> operator()(const Object& object,
                                                       const Inputs&... inputs) const {
    static_assert(
        has_info<Key, Object, Inputs...>,
        "get_info: this key does not go with these arguments, or with this device system");
    detail::require_if_device(object);
    (detail::require_if_device(inputs), ...);
    THRUST_LIKE_BEGIN_CALLERS_CONVERSIONS
    if constexpr (answers_itself<Key, Object, Inputs...>) {
      return Key::answer(object, inputs...);
    } else if constexpr (answered_by_system<Key, Object, Inputs...>) {
      return static_cast<info_t<Key>>(detail::as_call("get_info", [&] {
        return built_in_info::answer(asked_key<Key>{}, detail::subject_of(object), inputs...);
      }));
    }
    THRUST_LIKE_END_CALLERS_CONVERSIONS
  }
};

}  // namespace detail

/// `get_info<Key>(object, inputs...)` is a fact about a device, pointer, stream or kernel. With a
/// number type for `Key`, the last argument is a CUDA attribute. Throws `std::invalid_argument` for
/// a device that does not exist, and `system_error` if the system cannot answer.
template <detail::key_or_number Key>
inline constexpr detail::info_getter<Key> get_info{};

/// Every device, in order; none on a machine that has no GPU or no driver. It starts no context.
/// Throws `system_error` if the driver fails for another reason.
inline std::vector<device_id> devices() {
  using detail::default_info;
  std::vector<device_id> all;
  if (!default_info::any_device()) return all;
  const int count = detail::as_call("devices", default_info::device_count);
  all.reserve(static_cast<std::size_t>(count));
  for (int number = 0; number < count; ++number) all.emplace_back(number);
  return all;
}

/// The device that this thread's calls use. It starts no context, and throws `system_error` if
/// there is no device.
inline device_id current_device() {
  return detail::as_call("current_device", detail::default_info::current_device);
}

#ifdef THRUST_LIKE_CPU_DEVICE
namespace cpu {

/// Makes `id` this thread's current device, as `cudaSetDevice` does under CUDA. Throws
/// `std::invalid_argument` for a device that does not exist, and `system_error` if there is none.
inline void set_device(device_id id) {
  detail::require_device("cpu::set_device", id);
  detail::current_cpu_device = id.get();
}

}  // namespace cpu
#endif

}  // namespace THRUST_LIKE_NAMESPACE
