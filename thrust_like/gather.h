// `gather`.
#pragma once

#include <thrust_like/algorithm/gather.h>
