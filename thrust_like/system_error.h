// `system_error` and, under CUDA, `cuda_category`.
#pragma once

#include <thrust_like/system/device_runtime.h>
#include <thrust_like/system/error.h>
