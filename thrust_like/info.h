// `get_info` and its keys, `devices` and `current_device`.
#pragma once

#include <thrust_like/algorithm/info.h>
