// `fill` and `fill_n`.
#pragma once

#include <thrust_like/algorithm/fill.h>
