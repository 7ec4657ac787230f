// The library's version.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): they are for #if
#define THRUST_LIKE_MAJOR_VERSION 0
#define THRUST_LIKE_MINOR_VERSION 1
#define THRUST_LIKE_SUBMINOR_VERSION 0
// NOLINTEND(modernize-macro-to-enum)

/// As `THRUST_VERSION`: 100000 * major + 100 * minor + subminor.
#define THRUST_LIKE_VERSION                                               \
  (THRUST_LIKE_MAJOR_VERSION * 100000 + THRUST_LIKE_MINOR_VERSION * 100 + \
   THRUST_LIKE_SUBMINOR_VERSION)
