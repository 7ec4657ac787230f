// Contiguous copies between host and device, beside Thrust and a memcpy of pinned memory.
// Confined to one or two cores, it runs a short list of cases that are named for that.
#include <benchmarks/support/compare.h>
#include <benchmarks/support/host_memory.h>
#include <benchmarks/transfer/contenders.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/host_vector.h>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <chrono>
#include <initializer_list>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace bench {
namespace {

namespace tl = thrust_like;

std::byte* device_buffer() {
  static std::byte* const buffer = tl::device_malloc<std::byte>(gib).get();
  return buffer;
}

/// Enough copies for the library to have grown its ring, as it has in a program that has run a
/// while.
void reach_steady_state() {
  [[maybe_unused]] static const bool reached = [] {
    for (int pass = 0; pass < 2; ++pass) {
      by_library(false, pageable_memory().next(gib / 4), device_buffer(), gib / 4);
    }
    return true;
  }();
}

enum class rhythm { back_to_back, after_idle, on_busy_cores };

/// One thread for each core, which spins for as long as the result is kept.
auto occupy_cores() {
  auto threads = std::make_shared<std::vector<std::jthread>>();
  for (unsigned core = 0; core < tl::detail::usable_cores(); ++core) {
    threads->emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) continue;
    });
  }
  return threads;
}

void add_contender(const std::string& name, const std::string& contender, copier copy, bool upload,
                   cold_memory& (*memory)(), std::size_t bytes, rhythm pace) {
  const auto run = [=] {
    // Long enough for every worker to fall asleep. The caller stays busy, as a program does.
    const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(3);
    while (pace == rhythm::after_idle && std::chrono::steady_clock::now() < until) continue;
    std::byte* host = memory().next(bytes);
    std::byte* device = device_buffer();
    return seconds_for([&] { copy(upload, host, device, bytes); });
  };
  const auto prepare = [=] {
    reach_steady_state();
    if (pace != rhythm::on_busy_cores) return timed_run(run);
    return timed_run([run, rivals = occupy_cores()] { return run(); });
  };
  // On busy cores a repetition has to span many of the scheduler's turns.
  const int runs = pace == rhythm::on_busy_cores ? static_cast<int>(gib / bytes)
                   : pace == rhythm::after_idle  ? 16
                                                 : 0;
  add(name, contender, bytes, prepare, {.runs = runs});
}

void add_cases(const std::string& kind, cold_memory& (*memory)(),
               std::initializer_list<std::size_t> sizes, rhythm pace = rhythm::back_to_back) {
  for (const bool upload : {true, false}) {
    for (const std::size_t bytes : sizes) {
      const std::string name = direction_name(upload) + ("/" + kind + "/") + size_name(bytes);
      add_contender(name, ours, by_library, upload, memory, bytes, pace);
      add_contender(name, "thrust", by_thrust, upload, memory, bytes, pace);
      if (kind != "pageable") continue;
      add_contender(name, limit_prefix + "pinned", by_memcpy, upload, pinned_memory, bytes, pace);
    }
  }
}

/// What the host's memory allows a staged upload: a pinned memcpy and a copy of as many bytes
/// within the host, at once, and with neither waiting for the other.
void by_unlinked_stages(bool /*upload*/, std::byte* host, std::byte* device, std::size_t bytes) {
  check(cudaMemcpyAsync(device, pinned_memory().next(bytes), bytes, cudaMemcpyHostToDevice));
  tl::copy_n(host, bytes, pageable_memory().next(bytes));
  check(cudaStreamSynchronize(nullptr));
}

void add_stages(std::size_t bytes) {
  const std::string name = "upload/beside_unlinked_stages/" + size_name(bytes);
  add_contender(name, ours, by_library, true, pageable_memory, bytes, rhythm::back_to_back);
  add_contender(name, limit_prefix + "unlinked stages", by_unlinked_stages, true, pageable_memory,
                bytes, rhythm::back_to_back);
}

/// Assignment between vectors that already have their size. Small ones stay in the CPU's cache.
template <class Host, class Device>
void add_assignment(const std::string& kind, const std::string& contender, std::size_t count) {
  const std::size_t bytes = count * sizeof(float);
  for (const bool upload : {true, false}) {
    add(direction_name(upload) + ("/" + kind + "/") + size_name(bytes), contender, bytes, [=] {
      reach_steady_state();
      return timed_run([upload, host = Host(count, 1.5F), device = Device(count)]() mutable {
        return seconds_for([&] { upload ? void(device = host) : void(host = device); });
      });
    });
  }
}

[[maybe_unused]] const bool registered = [] {
  const unsigned cores = tl::detail::usable_cores();
  if (cores <= 2) {
    add_cases(std::to_string(cores) + "_core", pageable_memory,
              {256 * kib, mib, 4 * mib, 64 * mib});
    return true;
  }
  add_cases("pageable", pageable_memory,
            {4, kib, 32 * kib, 100'000, 256 * kib, 700'001, mib, 2 * mib, 4 * mib, 11'000'003,
             16 * mib, 64 * mib, 256 * mib, gib});
  for (const std::size_t bytes : {64 * mib, 256 * mib}) add_stages(bytes);
  add_cases("after_idle", pageable_memory, {256 * kib, mib, 4 * mib, 16 * mib}, rhythm::after_idle);
  add_cases("pinned", pinned_memory, {4, 32 * kib, mib, 64 * mib});
  for (const std::size_t count : {1'000, 250'000, 5'000'000}) {
    add_assignment<tl::host_vector<float>, tl::device_vector<float>>("vector", ours, count);
    add_assignment<thrust::host_vector<float>, thrust::device_vector<float>>("vector", "thrust",
                                                                             count);
  }
  add_cases("busy_cores", pageable_memory, {mib, 64 * mib}, rhythm::on_busy_cores);
  return true;
}();

}  // namespace
}  // namespace bench
