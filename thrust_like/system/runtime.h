// What a device system must supply. The layers below are written against this alone.
#pragma once

#include <thrust_like/detail/config.h>
#include <thrust_like/traits/system_tags.h>

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <system_error>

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
  const void* address = nullptr;  // that was asked about, where `base` may have nothing mapped
  bool kernels_write =
      true;  // which registered host memory may forbid, or allow at another address

  bool on_host() const { return kind == memory_kind::pageable || kind == memory_kind::pinned; }
  /// Whether the device can do anything with these bytes in the host's place.
  bool pinned_for(std::size_t bytes) const {
    return kind == memory_kind::pinned && bytes <= extent && kernels_write;
  }
};

/// In a block of any kernel on a GPU. The CPU system runs the same tiles on one thread.
inline constexpr unsigned threads_per_block = 256;

/// What `try_allocate` guarantees.
inline constexpr std::size_t device_alignment = 256;

/// Two counts in pinned memory by which a stream and the host pace each other. They only rise, and
/// are compared by their difference, so they may wrap.
struct gate_counts {
  alignas(128) std::atomic<std::uint32_t> from_stream = 0;
  alignas(128) std::atomic<std::uint32_t> from_host = 0;
};

/// Besides these, `launch(stream, blocks, kernel)` queues `kernel(group, index)` for each block.
template <class Runtime>
concept device_runtime = requires(
    void* address, std::size_t bytes, std::uint32_t word, memory_kind kind,
    std::optional<std::uint32_t> count, gate_counts& counts, typename Runtime::stream_handle stream,
    typename Runtime::scope scope, typename Runtime::event event, typename Runtime::pool pool) {
  // Whether its own copy of pageable memory makes a stop on the way, which the pipeline can beat.
  { Runtime::stages_pageable_memory } -> std::convertible_to<bool>;

  // These start nothing and need no scope. `free` returns true after it has waited for all
  // work queued on the block's device.
  { Runtime::started() } -> std::same_as<bool>;
  { Runtime::has_several_devices() } -> std::same_as<bool>;  // false until it has started
  { Runtime::locate(address) } noexcept -> std::same_as<pointer_facts>;
  { Runtime::free(address) } noexcept -> std::same_as<bool>;
  { Runtime::unpin(address) } noexcept;
  { Runtime::in_kernel() } -> std::same_as<bool>;  // asked by host code
  { Runtime::capture_error() } -> std::same_as<std::error_code>;
  { event.done() } -> std::same_as<bool>;
  event.wait();

  // A scope starts a device and readies this thread for it: the device of a stream, or with a null
  // stream the one that holds an address, or with neither the current one.
  requires std::constructible_from<typename Runtime::scope, decltype(stream), const void*>;
  { scope.context() } -> std::same_as<context_id>;
  { scope.stream() } -> std::same_as<typename Runtime::stream_handle>;

  // The rest need a scope. Streams are those that a scope gave, and failures are `system_error`.
  { Runtime::try_allocate(bytes, kind) } -> std::same_as<void*>;
  { Runtime::try_pin(address, bytes) } -> std::same_as<bool>;
  { pool.usable() } -> std::same_as<bool>;
  { pool.try_allocate(stream, bytes) } -> std::same_as<void*>;
  { Runtime::queue_free(stream, address) } noexcept;  // of a pool's memory
  { typename Runtime::owned_stream().get() } -> std::same_as<typename Runtime::stream_handle>;
  { Runtime::stream_id(stream) } -> std::same_as<std::uint64_t>;  // never reused
  { Runtime::capturing(stream) } -> std::same_as<bool>;
  Runtime::queue_copy(stream, address, address, bytes);
  // To and from, each with its pitch; then the bytes in a row, and the rows. Pitches are below 2
  // GiB.
  Runtime::queue_copy_rows(stream, address, bytes, address, bytes, bytes, bytes);
  Runtime::queue_set(stream, address, word, bytes);            // a count of 1-, 2- or 4-byte words
  Runtime::upload_pageable(stream, address, address, bytes);   // in stream order, and waits
  Runtime::queue_prefetch(stream, address, bytes, kind);       // to `device`, or else the host
  { Runtime::was_prefetched(address) } -> std::same_as<bool>;  // to this device, last
  // Stores the first count in `from_stream`, then waits until `from_host` reaches the second.
  Runtime::queue_gate(stream, counts, count, count);
  Runtime::queue_wait(stream, event.get());
  Runtime::queue_implicit_waits(stream);  // those that any other command would begin with
  { Runtime::idle(stream) } -> std::same_as<bool>;
  Runtime::synchronize(stream);
  event.record(stream);
};

/// The dispatch from a tag to its system: specialised with `type` for each device tag.
template <class Tag>
struct runtime_of;

template <device_tag Tag>
using runtime_t = typename runtime_of<Tag>::type;

}  // namespace detail
}  // namespace THRUST_LIKE_NAMESPACE
