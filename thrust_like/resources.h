// `set_limits`, `get_limits` and `trim`.
#pragma once

#include <thrust_like/algorithm/resources.h>
