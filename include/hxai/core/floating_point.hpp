#pragma once
// NaN marks a missing reading. A compiler that assumes it away drops the checks for it, and one gap
// then turns an answer into nonsense.

#if __FINITE_MATH_ONLY__
#error \
    "HXAI needs NaN. Drop -ffast-math, -Ofast or -ffinite-math-only, or add -fno-finite-math-only."
#endif
