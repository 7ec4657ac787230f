// Packs many separate strings into one column on the device, with a single call.
#include <examples/example.h>
#include <thrust_like/copy_batch.h>
#include <thrust_like/device_vector.h>

#include <numeric>
#include <string>
#include <vector>

namespace {

bool pack_strings() {
  std::vector<std::string> strings(100'000);
  std::vector<const char*> sources;
  std::vector<std::size_t> lengths;
  for (std::size_t row = 0; row < strings.size(); ++row) {
    strings[row].assign(row % 97, static_cast<char>('a' + row % 26));
    sources.push_back(strings[row].data());
    lengths.push_back(strings[row].size());
  }

  tl::device_vector<char> column(std::reduce(lengths.begin(), lengths.end()), tl::no_init);
  std::vector<tl::device_ptr<char>> destinations;
  auto next = column.data();
  for (const std::size_t length : lengths) {
    destinations.push_back(next);
    next += length;
  }
  tl::copy_batch(sources.begin(), destinations.begin(), lengths.begin(), strings.size());

  std::vector<char> expected;
  for (const std::string& text : strings) expected.insert(expected.end(), text.begin(), text.end());
  return column == expected;
}

}  // namespace

int main() { return run_example(pack_strings); }
