// `sequence`.
#pragma once

#include <thrust_like/algorithm/sequence.h>
