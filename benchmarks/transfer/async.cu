// Asynchronous copies and fills, maps and managed memory, beside bare CUDA calls and Thrust.
#include <benchmarks/support/compare.h>
#include <benchmarks/support/host_memory.h>
#include <thrust_like/thrust_like.h>

#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/fill.h>
#include <thrust/universal_vector.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {
namespace {

namespace tl = thrust_like;

struct fixture {
  tl::stream stream, beside;
  tl::device_ptr<std::byte> device = tl::device_malloc<std::byte>(gib);
  cudaEvent_t event = nullptr;

  fixture() {
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    // Lets the library grow its ring, as it has in a program that has run a while.
    for (int pass = 0; pass < 2; ++pass) {
      tl::copy_n(device, gib / 4, pageable_memory().next(gib / 4));
    }
  }
};

fixture& shared() {
  static auto* const state = new fixture;
  return *state;
}

tl::future<void> start_copy(bool upload, std::byte* host, std::size_t bytes) {
  const auto policy = tl::device.on(shared().stream);
  const auto device = shared().device;
  if (upload) return tl::copy_async(policy, host, host + bytes, device);
  return tl::copy_async(policy, device, device + bytes, host);
}

void start_memcpy(bool upload, std::byte* host, std::size_t bytes) {
  std::byte* device = shared().device.get();
  check(cudaMemcpyAsync(upload ? device : host, upload ? host : device, bytes, cudaMemcpyDefault,
                        shared().stream));
}

void add_run(const std::string& name, const std::string& contender, std::size_t bytes,
             const timed_run& run, sampling how = {}) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the benchmark registry owns it
  add(name, contender, bytes, [run] { return static_cast<void>(shared()), run; }, how);
}

/// The whole transfer, and under `returns` the call alone.
void add_pageable(bool upload, std::size_t bytes) {
  const std::string way = upload ? "upload/" : "download/";
  const std::string name = "async/" + way + size_name(bytes);
  add_run(name, ours, bytes, [=] {
    std::byte* host = pageable_memory().next(bytes);
    return seconds_for([&] { start_copy(upload, host, bytes).get(); });
  });
  for (const bool pinned : {false, true}) {
    add_run(name, pinned ? limit_prefix + "pinned" : "cudaMemcpyAsync", bytes, [=] {
      std::byte* host = (pinned ? pinned_memory() : pageable_memory()).next(bytes);
      return seconds_for([&] {
        start_memcpy(upload, host, bytes);
        check(cudaStreamSynchronize(shared().stream));
      });
    });
  }
  add_run("returns/" + way + size_name(bytes), ours, bytes,
          [=] {
            std::byte* host = pageable_memory().next(bytes);
            tl::future<void> transfer;
            return seconds_for([&] { transfer = start_copy(upload, host, bytes); });
          },
          {.runs = 4});
}

__global__ void stay_busy(long long nanoseconds) {
  const auto now = [] {
    long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const long long start = now(); now() - start < nanoseconds;) continue;
}

/// An upload, then a kernel that takes as long on another stream. The limit is the upload alone.
void add_overlap(std::size_t bytes) {
  const auto alone = [=] {
    std::byte* host = pageable_memory().next(bytes);
    return seconds_for([&] { start_copy(true, host, bytes).get(); });
  };
  const std::string name = "beside_a_kernel/" + size_name(bytes);
  add_run(name, limit_prefix + "alone", bytes, alone);
  for (const bool library : {true, false}) {
    add(name, library ? ours : "cudaMemcpyAsync", bytes, [=] {
      const double length = std::min({alone(), alone(), alone()});
      return timed_run([=] {
        std::byte* host = pageable_memory().next(bytes);
        return seconds_for([&] {
          tl::future<void> upload;
          library ? void(upload = start_copy(true, host, bytes)) : start_memcpy(true, host, bytes);
          stay_busy<<<100, 256, 0, shared().beside>>>(static_cast<long long>(length * 1e9));
          check(cudaDeviceSynchronize());
        });
      });
    });
  }
}

/// `start` through its end, and the call alone, beside `bare` and the event that a future needs.
template <class Start, class Bare>
void add_overhead(const std::string& name, std::size_t bytes, Start start, Bare bare) {
  const auto bare_start = [=] {
    bare();
    check(cudaEventRecord(shared().event, shared().stream));
  };
  const auto bare_wait = [] { check(cudaEventSynchronize(shared().event)); };
  add_run("waited/" + name, ours, bytes, [=] { return seconds_for([&] { start().get(); }); });
  add_run("waited/" + name, "bare CUDA", bytes,
          [=] { return seconds_for([&] { bare_start(), bare_wait(); }); });
  add_run("returns/" + name, ours, bytes, [=] {
    tl::future<void> work;
    return seconds_for([&] { work = start(); });
  });
  add_run("returns/" + name, "bare CUDA", bytes, [=] {
    const double seconds = seconds_for(bare_start);
    bare_wait();
    return seconds;
  });
}

void add_overheads(std::size_t bytes) {
  const auto policy = [] { return tl::device.on(shared().stream); };
  for (const bool upload : {true, false}) {
    add_overhead((upload ? "pinned_up/" : "pinned_down/") + size_name(bytes), bytes,
                 [=] { return start_copy(upload, pinned_memory().next(bytes), bytes); },
                 [=] { start_memcpy(upload, pinned_memory().next(bytes), bytes); });
  }
  add_overhead(
      "on_device/" + size_name(bytes), bytes,
      [=] {
        return tl::copy_async(policy(), shared().device, shared().device + bytes,
                              shared().device + mib);
      },
      [=] { start_memcpy(false, shared().device.get() + mib, bytes); });
  add_overhead(
      "fill/" + size_name(bytes), bytes,
      [=] {
        return tl::fill_async(policy(), shared().device, shared().device + bytes, std::byte{1});
      },
      [=] { check(cudaMemsetAsync(shared().device.get(), 1, bytes, shared().stream)); });
}

/// Adds one to every element on the host, or with `overwrite` sets it.
void add_map(std::size_t bytes, bool overwrite) {
  const std::size_t count = bytes / sizeof(float);
  const auto write = [=](float* first) {
    if (overwrite) return std::fill(first, first + count, 1.5F);
    std::for_each(first, first + count, [](float& number) { number += 1; });
  };
  const std::string name = (overwrite ? "map_overwrite/" : "map_write/") + size_name(bytes);
  add(name, ours, bytes, [=] {
    return timed_run([=, device = tl::device_vector<float>(count)]() mutable {
      return seconds_for([&] {
        write(overwrite ? tl::map(device, tl::map_overwrite).data()
                        : tl::map(device, tl::map_write).data());
      });
    });
  });
  add(name, "thrust", bytes, [=] {
    return timed_run([=, device = thrust::device_vector<float>(count)]() mutable {
      return seconds_for([&] {
        std::vector<float> host(count);
        if (!overwrite) thrust::copy(device.begin(), device.end(), host.begin());
        write(host.data());
        thrust::copy(host.begin(), host.end(), device.begin());
      });
    });
  });
}

__global__ void read_all(const float* values, std::size_t count, float* never) {
  const std::size_t at = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (at < count && values[at] == -1) *never = 0;
}

/// Makes a vector from a value or from the host, and reads it in a kernel. Its release is untimed.
template <class Vector>
void add_fresh_universal(const std::string& contender, std::size_t bytes, bool upload) {
  const std::size_t count = bytes / sizeof(float);
  const std::string name = (upload ? "universal_upload/" : "universal_fill/") + size_name(bytes);
  add_run(name, contender, bytes,
          [=] {
            const float* host = pageable_memory().next<float>(count);
            Vector vector;
            return seconds_for([&] {
              vector = upload ? Vector(host, host + count) : Vector(count, 1.5F);
              read_all<<<static_cast<unsigned>(count / 256 + 1), 256>>>(
                  &vector[0], count, reinterpret_cast<float*>(shared().device.get()));
              check(cudaDeviceSynchronize());
            });
          },
          {.runs = 1});
}

void add_resident_fill(std::size_t bytes) {
  const std::size_t count = bytes / sizeof(float);
  const std::string name = "universal_refill/" + size_name(bytes);
  add(name, ours, bytes, [=] {
    return timed_run([vector = tl::universal_vector<float>(count)]() mutable {
      return seconds_for([&] { tl::fill(vector.begin(), vector.end(), 1.5F); });
    });
  });
  add(name, "thrust", bytes, [=] {
    return timed_run([vector = thrust::universal_vector<float>(count)]() mutable {
      return seconds_for([&] { thrust::fill(vector.begin(), vector.end(), 1.5F); });
    });
  });
}

void add_vector_on_stream(std::size_t bytes) {
  const std::string name = "make_and_drop_on_stream/" + size_name(bytes);
  add_run(name, ours, bytes, [=] {
    return seconds_for(
        [&] { const tl::device_vector<char> made(tl::device.on(shared().stream), bytes); });
  });
  add_run(name, "thrust", bytes,
          [=] { return seconds_for([&] { const thrust::device_vector<char> made(bytes); }); });
}

[[maybe_unused]] const bool registered = [] {
  for (const bool upload : {true, false}) {
    for (const std::size_t bytes :
         {4 * kib, 700'001UL, 8 * mib, 64 * mib, 150'000'001UL, 256 * mib, gib}) {
      add_pageable(upload, bytes);
    }
  }
  for (const std::size_t bytes : {64 * mib, 256 * mib}) add_overlap(bytes);
  add_overheads(4 * kib);
  for (const std::size_t bytes : {4 * kib, 100 * kib, 4 * mib, 256 * mib}) {
    add_map(bytes, false);
    add_map(bytes, true);
    add_resident_fill(bytes);
  }
  for (const bool upload : {false, true}) {
    for (const std::size_t bytes : {32 * kib, 256 * kib, 16 * mib, gib}) {
      add_fresh_universal<tl::universal_vector<float>>(ours, bytes, upload);
      add_fresh_universal<thrust::universal_vector<float>>("thrust", bytes, upload);
    }
  }
  for (const std::size_t bytes : {4 * kib, 64 * mib}) add_vector_on_stream(bytes);
  return true;
}();

}  // namespace
}  // namespace bench
