// The time that nvcc takes over a small program, on this library and on Thrust. It needs no GPU.
#include <benchmarks/support/compare.h>

#include <chrono>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace bench {
namespace {

double seconds_to_run(const std::string& command) {
  const auto start = std::chrono::steady_clock::now();
  // NOLINTNEXTLINE(concurrency-mt-unsafe,bugprone-command-processor): one thread, a fixed command
  if (std::system(command.c_str()) != 0) throw std::runtime_error(command + " failed");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void add_compile(const std::string& level, const std::string& contender, const std::string& rest) {
  const std::string command = R"(cd "$THRUST_LIKE_SOURCE" && "$NVCC" -std=c++20 -arch=sm_90 -I. )" +
                              level + " -o /dev/null -c benchmarks/compile/" + rest;
  add("compile/" + level, contender, 1, [=] { return [=] { return seconds_to_run(command); }; },
      {.runs = 1, .warm_up_runs = 0, .repetitions = 3});
}

[[maybe_unused]] const bool registered = [] {
  for (const char* level : {"-O0", "-O3"}) {
    add_compile(level, ours, "round_trip.cu");
    add_compile(level, "thrust", "round_trip.cu -DON_THRUST");
    add_compile(level, limit_prefix + "standard headers", "standard_headers.cu");
  }
  return true;
}();

}  // namespace
}  // namespace bench
