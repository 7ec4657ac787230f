// `prefetch`.
#pragma once

#include <thrust_like/algorithm/prefetch.h>
