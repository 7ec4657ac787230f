// The limit on compile time: the standard headers that a vector with worker threads cannot do
// without.
#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>
