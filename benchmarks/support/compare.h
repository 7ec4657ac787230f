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

/// Registers `<case_name>/<contender>`. `prepare` allocates what one repetition needs and returns
/// the work, which is run once to warm up and then timed. `bytes` is what one run counts as moved.
/// With `runs` above zero, a repetition has that many runs rather than a least duration.
void add(const std::string& case_name, const std::string& contender, std::size_t bytes,
         std::function<timed_run()> prepare, int runs = 0);

/// "64B", "16KiB", "3MiB": the largest unit that divides `bytes`.
std::string size_name(std::size_t bytes);

}  // namespace bench
