// `uninitialized_fill` and `uninitialized_fill_n`.
#pragma once

#include <thrust_like/algorithm/uninitialized.h>
