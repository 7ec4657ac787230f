// What the operating system says about this process, and a wait for something to become so.
#pragma once

#include <thrust_like/system/host/cores.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <thread>
#include <vector>

namespace support {

/// A number in /proc/self/status, or in that of a thread's folder.
inline long status_field(const std::string& name, const std::string& folder = "/proc/self") {
  return std::stol(thrust_like::detail::line_after(folder + "/status", (name + ":").c_str()));
}

/// The folders under /proc of the threads that the library has started.
inline std::vector<std::filesystem::path> library_threads() {
  std::vector<std::filesystem::path> found;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    if (thrust_like::detail::line_after(thread.path() / "comm") == "thrust_like") {
      found.push_back(thread.path());
    }
  }
  return found;
}

/// Polls, for far longer than `holds` should take to become true.
template <class Condition>
bool eventually(Condition holds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  return true;
}

}  // namespace support
