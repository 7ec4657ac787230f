// What a device system must supply. The layers below are written against this alone.
#pragma once

#include <thrust_like/detail/config.h>
#include <thrust_like/traits/system_tags.h>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace THRUST_LIKE_NAMESPACE {

enum class memory_kind { pageable, pinned, managed, device };

namespace detail {

/// Names one life of one device. It is never reused, so it tells stale handles from live ones.
using context_id = std::uint64_t;
inline constexpr context_id no_context = 0;

struct pointer_facts {
  memory_kind kind = memory_kind::pageable;
  std::size_t extent = SIZE_MAX;  // bytes from the pointer to the end of its allocation, if known
  void* base = nullptr;           // of that allocation
  context_id context = no_context;

  bool on_host() const { return kind == memory_kind::pageable || kind == memory_kind::pinned; }
};

/// What `try_allocate` guarantees.
inline constexpr std::size_t device_alignment = 256;

/// Besides these, `launch(stream, blocks, kernel)` queues `kernel(group, index)` for each block.
template <class Runtime>
concept device_runtime = requires(void* address, std::size_t bytes, std::byte value,
                                  typename Runtime::stream_handle stream,
                                  typename Runtime::scope scope, typename Runtime::event event) {
  // These start nothing and need no scope. `free` returns true after it has waited for all
  // work queued on the block's device.
  { Runtime::locate(address) } noexcept -> std::same_as<pointer_facts>;
  { Runtime::free(address) } noexcept -> std::same_as<bool>;
  { Runtime::unpin(address) } noexcept;
  { Runtime::in_kernel() } -> std::same_as<bool>;  // asked by host code

  // A scope starts a device and readies this thread for it: the device of a stream, or with a null
  // stream the one that holds an address, or with neither the current one.
  requires std::constructible_from<typename Runtime::scope, decltype(stream), const void*>;
  { scope.context() } -> std::same_as<context_id>;
  { scope.stream() } -> std::same_as<typename Runtime::stream_handle>;

  // The rest need a scope. Streams are those that a scope gave, and failures are `system_error`.
  { Runtime::try_allocate(bytes) } -> std::same_as<void*>;
  { Runtime::try_pin(address, bytes) } -> std::same_as<bool>;
  { typename Runtime::owned_stream().get() } -> std::same_as<typename Runtime::stream_handle>;
  Runtime::queue_copy(stream, address, address, bytes);
  Runtime::queue_set(stream, address, value, bytes);
  Runtime::upload_pageable(stream, address, address, bytes);  // in stream order, and waits
  Runtime::require_waitable(stream);
  Runtime::synchronize(stream);
  event.record(stream);
  { event.done() } -> std::same_as<bool>;
  event.wait();
};

/// The dispatch from a tag to its system: specialised with `type` for each device tag.
template <device_tag Tag>
struct runtime_of;

template <device_tag Tag>
using runtime_t = typename runtime_of<Tag>::type;

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
