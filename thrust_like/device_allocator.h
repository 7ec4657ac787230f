// `device_allocator`, which caches small blocks.
#pragma once

#include <thrust_like/memory/allocators.h>
