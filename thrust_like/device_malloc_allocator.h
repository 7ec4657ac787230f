// `device_malloc_allocator`, which never caches.
#pragma once

#include <thrust_like/memory/allocators.h>
