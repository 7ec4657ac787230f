// What lets one test body serve both device systems: plain copies that bypass the library's routes,
// pinned memory, and work on a stream.
#pragma once

#include <thrust_like/device_ptr.h>
#include <thrust_like/resources.h>
#include <thrust_like/stream.h>
#include <thrust_like/system/host/pages.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace tl = thrust_like;

#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)

namespace support {

using runtime = tl::detail::default_runtime;
using tl::detail::kib;
using tl::detail::mib;
using bytes = std::vector<unsigned char>;

inline bytes random_bytes(std::size_t count, std::uint64_t seed) {
  bytes values(count);
  for (std::size_t at = 0; at < count; at += 8) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    const std::uint64_t word = seed ^ seed >> 29;
    std::memcpy(&values[at], &word, std::min<std::size_t>(8, count - at));
  }
  return values;
}

/// Names the first difference, where `EXPECT_EQ` would print megabytes.
inline testing::AssertionResult same(const bytes& actual, const bytes& expected) {
  if (actual == expected) return testing::AssertionSuccess();
  const auto at = std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
  return testing::AssertionFailure()
         << "first difference at byte " << at.first - actual.begin() << " of " << actual.size();
}

/// The system's own memcpy, between any two kinds of memory.
inline void plain_copy(void* to, const void* from, std::size_t count) {
  if (count > 0) tl::detail::stream_call<runtime>().copy(to, from, count);
}

template <class T>
std::vector<std::remove_const_t<T>> read_back(const T* first, std::size_t count) {
  std::vector<std::remove_const_t<T>> values(count);
  plain_copy(values.data(), first, count * sizeof(T));
  return values;
}

/// The elements of one of the library's vectors, read without its routes.
template <class Vector>
auto contents(const Vector& vector) {
  if constexpr (tl::detail::on_device<typename Vector::iterator>) {
    return read_back(vector.data().get(), vector.size());
  } else {
    return std::vector<typename Vector::value_type>(vector.begin(), vector.end());
  }
}

/// Small whole numbers, which every arithmetic type holds exactly.
template <class T>
std::vector<T> random_numbers(std::size_t count, std::uint64_t seed) {
  std::vector<T> numbers;
  numbers.reserve(count);
  for (const unsigned char byte : random_bytes(count, seed))
    numbers.push_back(static_cast<T>(byte >> 1));
  return numbers;
}

/// Host pages, of which the first `pinned_bytes` are pinned.
class pinned_pages : public tl::detail::host_pages {
 public:
  pinned_pages(std::size_t total_bytes, std::size_t pinned_bytes) : host_pages(total_bytes) {
    const runtime::scope scope(nullptr);
    EXPECT_TRUE(runtime::try_pin(data(), pinned_bytes));
  }
  ~pinned_pages() { runtime::unpin(data()); }

  unsigned char* get() const { return reinterpret_cast<unsigned char*>(data()); }
};

/// Runs `task` on the host when `stream`, null for the default one, gets there.
inline void queue_task(tl::detail::stream_handle stream, std::function<void()> task) {
  const runtime::scope scope(stream);
#ifdef THRUST_LIKE_CPU_DEVICE
  scope.stream()->enqueue(std::move(task));
#else
  using function = std::function<void()>;
  const auto run = [](void* owned) {
    (*std::unique_ptr<function>(static_cast<function*>(owned)))();
  };
  ASSERT_EQ(cudaLaunchHostFunc(scope.stream(), run, new function(std::move(task))), cudaSuccess);
#endif
}

/// In a way that lets a pool see which of its blocks have been released.
inline void wait_for_all_streams() {
#ifdef THRUST_LIKE_CPU_DEVICE
  const runtime::scope scope(nullptr);
  runtime::wait_for_device();
#else
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
#endif
}

/// Holds a stream up until it is released or destroyed, or its time runs out.
class stall {
 public:
  explicit stall(tl::detail::stream_handle stream,
                 std::chrono::milliseconds limit = std::chrono::seconds(20)) {
    queue_task(stream, [shared = state_, limit] {
      std::unique_lock lock(shared->mutex);
      shared->changed.wait_for(lock, limit, [&] { return shared->released; });
      shared->over = true;
    });
  }
  stall(const stall&) = delete;
  stall& operator=(const stall&) = delete;
  ~stall() { release(); }

  void release() {
    const std::scoped_lock lock(state_->mutex);
    state_->released = true;
    state_->changed.notify_all();
  }

  bool over() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->over;
  }

 private:
  struct state {
    std::mutex mutex;
    std::condition_variable changed;
    bool released = false;
    bool over = false;
  };
  std::shared_ptr<state> state_ = std::make_shared<state>();
};

/// Long enough for a call that failed to wait to be seen running ahead.
inline constexpr std::chrono::milliseconds a_while{30};

/// Sets limits until the end of a scope.
class scoped_limits {
 public:
  explicit scoped_limits(const tl::limits& chosen) { tl::set_limits(chosen); }
  scoped_limits(const scoped_limits&) = delete;
  scoped_limits& operator=(const scoped_limits&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): they were valid
  ~scoped_limits() { tl::set_limits(before_); }

 private:
  tl::limits before_ = tl::get_limits();
};

template <class Runtime = runtime>
std::size_t staging_bytes() {
  std::size_t total = 0;
  tl::detail::staging_pools<Runtime>::for_each([&](auto& pool) { total += pool.pinned_bytes(); });
  return total;
}

inline std::size_t cached_bytes() {
  std::size_t total = 0;
  tl::detail::device_heaps<runtime>::for_each([&](auto& heap) { total += heap.idle_bytes(); });
  return total;
}

/// Makes the staging pool believe that much has been copied, so that the next copy gets its ring.
template <class Runtime = runtime>
void earn_staging() {
  const typename Runtime::scope scope(nullptr);
  const tl::detail::staging_ring<Runtime> ring(scope.context(), 1024 * mib, 0);
}

}  // namespace support
