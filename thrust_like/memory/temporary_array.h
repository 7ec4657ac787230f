// Scratch memory on the device, for the length of one call.
#pragma once

#include <thrust_like/memory/block_cache.h>
#include <thrust_like/system/stream_call.h>
#include <thrust_like/traits/element.h>

#include <cstddef>
#include <memory>

namespace THRUST_LIKE_NAMESPACE::detail {

/// Uninitialised room for `count` elements on the device of `call`, which is the innermost one.
template <class T, device_runtime Runtime>
class temporary_array {
  using cache = block_cache<Runtime>;

 public:
  temporary_array(const stream_call<Runtime>& call, std::size_t count)
      : cache_(block_caches<Runtime>::of(call.context())),
        bytes_(cache::block_bytes(detail::with_room_to_align<T>(count * sizeof(T)))),
        base_(count == 0 ? nullptr : cache_.obtain(bytes_)) {}
  temporary_array(const temporary_array&) = delete;
  temporary_array& operator=(const temporary_array&) = delete;
  ~temporary_array() {
    if (base_) cache_.give(base_, bytes_, idle_);
  }

  T* data() const { return reinterpret_cast<T*>(align_up(base_, alignof(T))); }

  /// Says that the work on it has finished, so that it can be reused without a wait for the device.
  void mark_idle() { idle_ = true; }

 private:
  cache& cache_;
  std::size_t bytes_;
  void* base_;
  bool idle_ = false;
};

/// Calls `use(snapshot)`, which must block, with a pointer to the bytes of `value` on the device.
template <device_runtime Runtime, class T, class Use>
void with_device_snapshot(stream_order order, const T& value, Use use) {
  detail::require_device_element<T>();
  const stream_call<Runtime> call(order.blocking());
  temporary_array<T, Runtime> snapshot(call, 1);
  call.copy(snapshot.data(), std::addressof(value), sizeof(T));
  use(static_cast<const T*>(snapshot.data()));
  snapshot.mark_idle();
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
