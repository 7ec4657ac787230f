// `universal_allocator` and `universal_host_pinned_allocator`.
#pragma once

#include <thrust_like/memory/allocators.h>
