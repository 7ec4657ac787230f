#include <benchmarks/support/compare.h>

#include <cstdint>
#include <utility>

namespace bench {

void add(const std::string& case_name, const std::string& contender, std::size_t bytes,
         std::function<timed_run()> prepare, sampling how) {
  const auto body = [bytes, how, prepare = std::move(prepare)](benchmark::State& state) {
    const timed_run run = prepare();
    for (int warm_up = 0; warm_up < how.warm_up_runs; ++warm_up) run();
    while (state.KeepRunning()) state.SetIterationTime(run());
    state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(bytes));
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
  auto* entry = benchmark::RegisterBenchmark((case_name + "/" + contender).c_str(), body);
  entry->UseManualTime()->Unit(benchmark::kMicrosecond)->Repetitions(how.repetitions);
  if (how.runs > 0) {
    entry->Iterations(how.runs);
  } else {
    entry->MinTime(0.005);
  }
}

std::string size_name(std::size_t bytes) {
  for (const char* unit : {"B", "KiB", "MiB"}) {
    if (bytes == 0 || bytes % 1024 != 0) return std::to_string(bytes) + unit;
    bytes /= 1024;
  }
  return std::to_string(bytes) + "GiB";
}

}  // namespace bench
