// `stream`, and the policies that take one.
#pragma once

#include <thrust_like/system/policy.h>
#include <thrust_like/system/stream.h>
