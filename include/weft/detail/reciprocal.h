/* 1 / x and 1 / sqrt(x) to rounding, where x and the result are normal numbers. Not a public interface.
 *
 * A GPU's own division branches on the other cases, which keeps it from overlapping the work of several points. Its
 * approximations hold 20 bits over all exponents, so one step of third order gives the rest. */
#ifndef WEFT_DETAIL_RECIPROCAL_H
#define WEFT_DETAIL_RECIPROCAL_H

WEFT_INLINE double weft_reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double guess;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess, 1.0);
  return fma(guess, fma(error, error, error), guess);
#else
  return 1 / x;
#endif
}

WEFT_INLINE double weft_reciprocal_root(double x) {
#ifdef __CUDA_ARCH__
  double guess;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  const double error = fma(-x, guess * guess, 1.0);
  return fma(guess * error, fma(error, 0.375, 0.5), guess);
#else
  return 1 / sqrt(x);
#endif
}

#endif
