// `transform`.
#pragma once

#include <thrust_like/algorithm/transform.h>
