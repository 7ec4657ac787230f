// `device_malloc`.
#pragma once

#include <thrust_like/memory/allocators.h>
