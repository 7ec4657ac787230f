// `map`.
#pragma once

#include <thrust_like/algorithm/map.h>
