// How many cores this process may keep busy.
#pragma once

#include <thrust_like/detail/formatted.h>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

namespace THRUST_LIKE_NAMESPACE::detail {

/// The rest of the first line of a file that starts with `prefix`; empty if there is none.
[[gnu::cold]] inline std::string line_after(const std::string& path, const char* prefix = "") {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  const std::size_t skipped = std::strlen(prefix);
  char line[4096];
  bool found = false;
  while (!found && std::fgets(line, sizeof line, file)) {
    found = std::strncmp(line, prefix, skipped) == 0;
  }
  std::fclose(file);
  if (!found) return {};
  const char* rest = line + skipped;
  return formatted("%.*s", static_cast<int>(std::strcspn(rest, "\n")), rest);
}

/// The whole cores that the tightest quota on `group` or an ancestor pays for.
[[gnu::cold]] inline unsigned quota_cores(const char* mount, const char* group) {
  unsigned long cores = UINT_MAX;
  for (auto length = static_cast<int>(std::strlen(group)); length >= 0; --length) {
    if (group[length] != '\0' && group[length] != '/') continue;
    const auto read = [&](const char* file) {
      return line_after(formatted("%s%.*s/%s", mount, length, group, file));
    };
    // "<quota> <period>", which version 1 keeps in two files. No quota is "max" or -1.
    const std::string limit = read("cpu.max");
    const std::string both = limit.empty() ? formatted("%s %s", read("cpu.cfs_quota_us").c_str(),
                                                       read("cpu.cfs_period_us").c_str())
                                           : limit;
    char* rest = nullptr;
    const unsigned long quota = std::strtoul(both.c_str(), &rest, 10);
    const unsigned long period = std::strtoul(rest, nullptr, 10);
    if (period != 0) cores = std::min(cores, std::max(quota / period, 1UL));
  }
  return static_cast<unsigned>(cores);
}

/// The cores that the process may run on: its main thread's, since others are often bound to one.
inline cpu_set_t process_affinity() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(getpid(), sizeof cores, &cores);
  return cores;
}

inline unsigned usable_cores() {
  const cpu_set_t allowed = process_affinity();
  // Under version 1, a container sees its own group as the root.
  const unsigned quota =
      std::min(quota_cores("/sys/fs/cgroup", line_after("/proc/self/cgroup", "0::").c_str()),
               quota_cores("/sys/fs/cgroup/cpu", ""));
  return std::clamp(static_cast<unsigned>(CPU_COUNT(&allowed)), 1U, quota);
}

}  // namespace THRUST_LIKE_NAMESPACE::detail
