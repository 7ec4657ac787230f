// The entry point of every benchmark program: runs the cases and prints one row of ratios for each.
#include <benchmarks/support/compare.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

struct result {
  std::string contender;
  double microseconds = 0;
};

struct case_results {
  std::string name;
  double bytes = 0;
  std::map<std::string, std::vector<double>> samples;  // microseconds, by contender

  /// The contender with the lowest median among those that `wanted` accepts.
  template <class Predicate>
  result fastest(Predicate wanted) const {
    result best;
    for (auto [contender, times] : samples) {
      if (!wanted(contender)) continue;
      std::sort(times.begin(), times.end());
      const double median = times[times.size() / 2];
      if (best.contender.empty() || median < best.microseconds) best = {contender, median};
    }
    return best;
  }
};

class ratio_table : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const std::string& name = run.run_name.function_name;
      const std::size_t slash = name.rfind('/');
      case_results& row = row_named(name.substr(0, slash));
      const double microseconds = run.GetAdjustedRealTime();
      row.bytes = run.counters.at("bytes_per_second") * microseconds * 1e-6;
      row.samples[name.substr(slash + 1)].push_back(microseconds);
    }
  }

  void Finalize() override {
    std::printf("%-46s %10s %7s  %-18s %7s %7s %8s\n", "case", "us", "GB/s", "best peer", "GB/s",
                "speedup", "of limit");
    for (const case_results& row : rows_) print(row);
  }

 private:
  case_results& row_named(const std::string& name) {
    const auto found = std::find_if(rows_.begin(), rows_.end(),
                                    [&](const case_results& row) { return row.name == name; });
    return found != rows_.end() ? *found : rows_.emplace_back(case_results{name, 0, {}});
  }

  static void print(const case_results& row) {
    const auto is_ours = [](const std::string& name) { return name == bench::ours; };
    const auto is_limit = [](const std::string& name) {
      return name.starts_with(bench::limit_prefix);
    };
    const auto rate = [&](const result& of) { return row.bytes / of.microseconds * 1e-3; };
    const result ours = row.fastest(is_ours);
    const result limit = row.fastest(is_limit);
    const result peer =
        row.fastest([&](const std::string& name) { return !is_ours(name) && !is_limit(name); });
    if (ours.contender.empty()) return;

    std::printf("%-46s %10.1f %7.1f  ", row.name.c_str(), ours.microseconds, rate(ours));
    if (peer.contender.empty()) {
      std::printf("%34s", "");
    } else {
      std::printf("%-18s %7.1f %6.2fx", peer.contender.c_str(), rate(peer),
                  peer.microseconds / ours.microseconds);
    }
    if (!limit.contender.empty()) {
      std::printf(" %7.0f%%", 100 * limit.microseconds / ours.microseconds);
    }
    std::printf("\n");
  }

  std::vector<case_results> rows_;
};

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;
  ratio_table table;
  benchmark::RunSpecifiedBenchmarks(&table);
  benchmark::Shutdown();
}
