#pragma once

#include <cmath>

namespace motord::control {

// tanh to rounding. Most neurons are nearly linear or saturated, and those need no exp.
inline double quick_tanh(double x) {
  const double x2 = x * x;
  if (x2 < 0.2) {  // Lambert's continued fraction, cut after seven terms.
    return x * (135135 + x2 * (17325 + x2 * (378 + x2))) /
           (135135 + x2 * (62370 + x2 * (3150 + x2 * 28)));
  }
  if (x2 > 400) return std::copysign(1.0, x);
  return 1 - 2 / (std::exp(2 * x) + 1);
}

}  // namespace motord::control
