// Registers the contenders of one case under names that the ratio table can pair up.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <string>

namespace bench {

/// The library itself. Any other contender is a peer, unless its name starts with `limit_prefix`.
inline const std::string ours = "thrust_like";
inline const std::string limit_prefix = "limit:";

/// Does the work once and returns the seconds that it took.
using timed_run = std::function<double()>;

/// How much of a contender is timed. The table shows the median of the repetitions' means.
struct sampling {
  int runs = 0;  // in a repetition; zero for as many as take a few milliseconds
  int warm_up_runs = 1;
  int repetitions = 5;
};

/// Registers `<case_name>/<contender>`. `prepare` allocates what one repetition needs and returns
/// the work. `bytes` is what one run counts as moved.
void add(const std::string& case_name, const std::string& contender, std::size_t bytes,
         std::function<timed_run()> prepare, sampling how = {});

/// "64B", "16KiB", "3MiB": the largest unit that divides `bytes`.
std::string size_name(std::size_t bytes);

}  // namespace bench
