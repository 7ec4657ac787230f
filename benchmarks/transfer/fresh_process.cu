// What only a new process shows: the time of its first copy, and what a 4 GiB copy leaves behind.
// Each run starts this program again, with the job in an environment variable.
#include <benchmarks/support/compare.h>
#include <benchmarks/support/host_memory.h>
#include <benchmarks/transfer/contenders.h>
#include <thrust_like/device_malloc.h>

#include <sys/resource.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace bench {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe,bugprone-command-processor): one thread, and its own program
constexpr const char* job_variable = "THRUST_LIKE_BENCHMARK_JOB";

long status_field(const char* name) {
  return std::stol(thrust_like::detail::line_after("/proc/self/status", name));
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  return free;
}

/// CUDA has started and both buffers exist, as they must for any copy.
double first_copy(copier copy, bool upload, std::size_t bytes) {
  std::byte* device = thrust_like::device_malloc<std::byte>(bytes).get();
  std::vector<std::byte> host(bytes);
  scramble(host.data(), bytes);
  const long resident = status_field("VmRSS:");
  const long threads = status_field("Threads:");
  const std::size_t free = free_device_bytes();

  const double seconds = seconds_for([&] { copy(upload, host.data(), device, bytes); });
  if (bytes < 4 * gib) return seconds;

  std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const std::clock_t idle_from = std::clock();
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::fprintf(stderr,
               "%s of 4 GiB: peak host memory +%ld MiB, device memory +%zu MiB, +%ld threads, "
               "%.1f ms of CPU in the next 100 ms\n",
               direction_name(upload), (status_field("VmHWM:") - resident) / 1024,
               (free - free_device_bytes()) / mib, status_field("Threads:") - threads,
               1e3 * static_cast<double>(std::clock() - idle_from) / CLOCKS_PER_SEC);
  return seconds;
}

double in_new_process(const std::string& contender, bool upload, std::size_t bytes) {
  const std::string job = contender + (upload ? " 1 " : " 0 ") + std::to_string(bytes);
  setenv(job_variable, job.c_str(), 1);
  std::FILE* child = popen(("/proc/" + std::to_string(getpid()) + "/exe").c_str(), "r");
  char line[64] = {};
  const bool answered = child != nullptr && std::fgets(line, sizeof line, child) != nullptr;
  if (!answered || pclose(child) != 0) throw std::runtime_error("the job failed: " + job);
  return std::stod(line);
}

void add_case(const std::string& kind, const std::string& contender, bool upload, std::size_t bytes,
              int repetitions) {
  add(direction_name(upload) + ("/" + kind + "/") + size_name(bytes), contender, bytes,
      [=] { return timed_run([=] { return in_new_process(contender, upload, bytes); }); },
      {.runs = 1, .warm_up_runs = 0, .repetitions = repetitions});
}

[[maybe_unused]] const bool registered = [] {
  if (const char* job = std::getenv(job_variable)) {
    std::string contender;
    bool upload = false;
    std::size_t bytes = 0;
    std::istringstream(job) >> contender >> upload >> bytes;
    std::printf("%.9f\n", first_copy(contender == ours ? by_library : by_thrust, upload, bytes));
    std::exit(EXIT_SUCCESS);
  }
  for (const bool upload : {true, false}) {
    // 32 MiB is the least that pins memory at once, and so the hardest case.
    for (const std::size_t bytes : {mib, 32 * mib, 256 * mib}) {
      add_case("first_copy", ours, upload, bytes, 3);
      add_case("first_copy", "thrust", upload, bytes, 3);
    }
    add_case("footprint", ours, upload, 4 * gib, 1);
  }
  return true;
}();
// NOLINTEND(concurrency-mt-unsafe,bugprone-command-processor)

}  // namespace
}  // namespace bench
