// The CPU system: a device made of host memory and threads, for machines with no GPU.
#pragma once

#include <thrust_like/detail/immortal.h>
#include <thrust_like/system/cpu/device.h>
#include <thrust_like/system/error.h>

#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <system_error>
#include <utility>

namespace THRUST_LIKE_NAMESPACE::detail {

struct cpu_runtime {
  using stream_handle = cpu_stream*;

  class scope {
   public:
    explicit scope(cpu_stream* stream) : stream_(stream ? stream : state().default_stream()) {}
    context_id context() const { return cpu_device::context; }
    cpu_stream* stream() const { return stream_; }

   private:
    cpu_stream* stream_;
  };

  class event {
   public:
    void record(cpu_stream* stream) {
      stream_ = stream;
      place_ = stream->end();
    }
    bool done() const { return stream_->reached(place_); }
    void wait() const { stream_->wait_for(place_); }

   private:
    cpu_stream* stream_ = nullptr;
    cpu_stream::position place_ = 0;
  };

  static pointer_facts locate(const void* address) noexcept {
    const cpu_device::region found = state().region_of(address);
    if (found.base == nullptr) return {};
    const auto offset = static_cast<const std::byte*>(address) - found.base;
    return {found.kind, found.bytes - static_cast<std::size_t>(offset)};
  }

  static device_block block_of(const void* address) noexcept {
    std::byte* base = state().region_of(address).base;
    return {base, base ? cpu_device::context : no_context};
  }

  static void* try_allocate(std::size_t bytes) {
    void* base = nullptr;
    if (posix_memalign(&base, device_alignment, bytes) != 0) return nullptr;
    std::unique_ptr<void, void (*)(void*)> owner(base, std::free);
    state().add_region({static_cast<std::byte*>(base), bytes, memory_kind::device});
    return owner.release();
  }

  static bool free(void* base) noexcept {
    state().synchronize();
    state().remove_region(base);
    std::free(base);
    return true;
  }

  static bool try_pin(void* first, std::size_t bytes) {
    state().add_region({static_cast<std::byte*>(first), bytes, memory_kind::pinned});
    return true;
  }

  static void unpin(void* first) noexcept { state().remove_region(first); }

  static cpu_stream* create_stream() { return state().add_stream(); }
  static void destroy_stream(cpu_stream* stream) noexcept { state().remove_stream(stream); }

  static void queue_copy(cpu_stream* stream, void* to, const void* from, std::size_t bytes) {
    queue(stream, [=] { std::memcpy(to, from, bytes); });
  }

  static void queue_set(cpu_stream* stream, void* to, std::byte value, std::size_t bytes) {
    queue(stream, [=] { std::memset(to, static_cast<int>(value), bytes); });
  }

  static void require_waitable(cpu_stream* /*stream*/) {}
  static void synchronize(cpu_stream* stream) { stream->wait_for(stream->end()); }

 private:
  static cpu_device& state() { return immortal<cpu_device>(); }

  template <class Task>
  static void queue(cpu_stream* stream, Task task) {
    try {
      stream->enqueue(std::move(task));
    } catch (const std::system_error& error) {
      throw system_error(error.code(), "starting a stream's thread");
    }
  }
};

}  // namespace THRUST_LIKE_NAMESPACE::detail
