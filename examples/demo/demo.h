// The two builds of the demo, which main chooses between.
#pragma once

#include <vector>

namespace demo {

using bytes = std::vector<unsigned char>;

/// Null if there is a GPU to run on.
const char* why_no_gpu();

/// Each prints its table, and returns whether every byte came back.
bool run_on_gpu(const bytes& input);
bool run_on_cpu(const bytes& input);

}  // namespace demo
