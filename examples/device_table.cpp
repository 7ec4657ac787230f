// Prints everything that `get_info` knows of each device, with a column for each.
#include <thrust_like/info.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace tl = thrust_like;

namespace {

std::string text(const std::string& value) { return value; }
std::string text(bool value) { return value ? "yes" : "no"; }
std::string text(int value) { return std::to_string(value); }
std::string text(tl::device_id id) { return text(id.get()); }
std::string text(tl::version_number value) { return text(value.major) + '.' + text(value.minor); }

std::string text(tl::compute_mode mode) {
  if (mode == tl::compute_mode::shared) return "shared";
  return mode == tl::compute_mode::prohibited ? "prohibited" : "exclusive to a process";
}

std::string text(std::size_t bytes) {
  auto amount = static_cast<double>(bytes);
  const std::array units = {" B", " KiB", " MiB", " GiB", " TiB"};
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  std::ostringstream out;
  out << std::setprecision(4) << amount << units[unit];
  return out.str();
}

[[maybe_unused]] std::string text(double bytes_a_second) {
  return text(static_cast<int>(bytes_a_second / 1e9)) + " GB/s";
}

template <class List>
std::string text(const List& list) {
  std::string joined;
  for (const auto& item : list) joined += (joined.empty() ? "" : ", ") + text(item);
  return joined.empty() ? "none" : joined;
}

class table {
 public:
  explicit table(const std::vector<tl::device_id>& devices) : devices_(devices) {
    add_row("device", [](tl::device_id id) { return id; });
  }

  /// Leaves out a key that this device system does not have.
  template <class Key>
  void add(const char* label) {
    if constexpr (tl::has_info<Key, tl::device_id>) add_row(label, tl::get_info<Key>);
  }

  void print() const {
    std::vector<std::size_t> widths(1 + devices_.size());
    for (const auto& row : rows_) {
      for (std::size_t at = 0; at < row.size(); ++at) {
        widths[at] = std::max(widths[at], row[at].size());
      }
    }
    for (const auto& row : rows_) {
      for (std::size_t at = 0; at + 1 < row.size(); ++at) {
        std::cout << row[at] << std::string(widths[at] + 2 - row[at].size(), ' ');
      }
      std::cout << row.back() << '\n';
    }
  }

 private:
  template <class Ask>
  void add_row(const char* label, Ask ask) {
    auto& row = rows_.emplace_back(1, label);
    for (const tl::device_id id : devices_) row.push_back(text(ask(id)));
  }

  std::vector<tl::device_id> devices_;
  std::vector<std::vector<std::string>> rows_;
};

void print_table(const std::vector<tl::device_id>& devices) {
  table facts(devices);
#define ROW(key) facts.add<tl::info::key>(#key)
  ROW(name);
  ROW(uuid);
  ROW(pci_address);
  ROW(compute_capability);
  ROW(driver_version);
  ROW(compute_mode);
  ROW(integrated);
  ROW(peers);
  ROW(multiprocessor_count);
  ROW(warp_size);
  ROW(copy_engines);
  ROW(clock_khz);
  ROW(memory_clock_khz);
  ROW(memory_bus_bits);
  ROW(memory_bandwidth);
  ROW(total_memory);
  ROW(free_memory);
  ROW(constant_memory);
  ROW(l2_cache);
  ROW(max_persisting_l2_cache);
  ROW(staging_bytes);
  ROW(cached_bytes);
  ROW(max_threads_per_block);
  ROW(max_threads_per_multiprocessor);
  ROW(max_blocks_per_multiprocessor);
  ROW(max_block_size);
  ROW(max_grid_size);
  ROW(registers_per_block);
  ROW(registers_per_multiprocessor);
  ROW(shared_memory_per_block);
  ROW(shared_memory_per_block_opt_in);
  ROW(shared_memory_per_multiprocessor);
  ROW(managed_memory);
  ROW(concurrent_managed_access);
  ROW(pageable_memory_access);
  ROW(memory_pools);
  ROW(ecc);
  ROW(cooperative_launch);
  ROW(cluster_launch);
#undef ROW
  facts.print();
}

}  // namespace

int main() try {
  const std::vector<tl::device_id> devices = tl::devices();
  if (devices.empty()) {
    std::cout << "No device\n";
  } else {
    print_table(devices);
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
