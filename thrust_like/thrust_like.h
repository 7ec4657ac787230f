// The whole library.
#pragma once

#include <thrust_like/block/copy.h>
#include <thrust_like/block/fill.h>
#include <thrust_like/copy.h>
#include <thrust_like/device_allocator.h>
#include <thrust_like/device_free.h>
#include <thrust_like/device_malloc.h>
#include <thrust_like/device_malloc_allocator.h>
#include <thrust_like/device_ptr.h>
#include <thrust_like/device_reference.h>
#include <thrust_like/device_vector.h>
#include <thrust_like/execution_policy.h>
#include <thrust_like/host_vector.h>
#include <thrust_like/resources.h>
#include <thrust_like/stream.h>
#include <thrust_like/system_error.h>
#include <thrust_like/version.h>
