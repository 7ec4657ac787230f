// `fill`, `fill_n` and `fill_async`.
#pragma once

#include <thrust_like/algorithm/async.h>
#include <thrust_like/algorithm/fill.h>
