// cuRAND's device generators XORWOW (Marsaglia 2003) and Philox 4x32-10 (Salmon et al. 2011).
// Integers and uniform numbers are a GPU's, bit for bit.
#pragma once

#include <math.h>
#include <string.h>

#include "vector_functions.h"

// The second number of each Box-Muller pair waits in `boxmuller_extra`.
typedef struct curandStateXORWOW {
  unsigned d, v[5];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStateXORWOW_t, curandState_t, curandState;

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE;  // how many words of `output` are used up
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStatePhilox4_32_10_t;

CUFORGE_BEGIN_BOTH

namespace cuforge::random {

using Count = unsigned long long;
using Philox = curandStatePhilox4_32_10;

inline void shift(unsigned (&v)[5]) {
  const unsigned t = v[0] ^ v[0] >> 2;
  for (int i = 0; i < 4; ++i) v[i] = v[i + 1];
  v[4] ^= v[4] << 4 ^ t ^ t << 1;
}

constexpr unsigned kWeylStep = 362437;

void seed(curandState& state, Count seed);
void seed(Philox& state, Count seed);
void skip(curandState& state, Count sequences, Count numbers);
void skip(Philox& state, Count sequences, Count numbers);

inline unsigned next(curandState& state) {
  shift(state.v);
  return state.v[4] + (state.d += kWeylStep);
}

inline unsigned next(Philox& state) {
  const unsigned words[] = {state.output.x, state.output.y, state.output.z, state.output.w};
  const unsigned word = words[state.STATE];
  if (++state.STATE == 4) skip(state, 0, 0);
  return word;
}

// In (0, 1].
inline float uniform(unsigned word) { return float(word) * 0x1p-32f + 0x1p-33f; }

template <class State>
double fine_uniform(State& state) {
  const Count low = next(state), high = next(state);
  return double(low ^ high << 21) * 0x1p-53 + 0x1p-54;
}

}  // namespace cuforge::random

// Other generators have no `next`, and are not declared.
#define CUFORGE_FOR_STATES \
  template <class State, class = decltype(cuforge::random::next(*(State*)nullptr))>

CUFORGE_FOR_STATES
void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset,
                 State* state) {
  // The stores that follow are the runtime's, which `check` does not see.
  __builtin_memset(static_cast<void*>(state), 0, sizeof *state);
  cuforge::random::seed(*state, seed);
  cuforge::random::skip(*state, sequence, offset);
}

CUFORGE_FOR_STATES
void skipahead(unsigned long long count, State* state) { cuforge::random::skip(*state, 0, count); }

CUFORGE_FOR_STATES
void skipahead_sequence(unsigned long long count, State* state) {
  cuforge::random::skip(*state, count, 0);
}

CUFORGE_FOR_STATES
unsigned curand(State* state) { return cuforge::random::next(*state); }

CUFORGE_FOR_STATES
float curand_uniform(State* state) { return cuforge::random::uniform(curand(state)); }

inline double curand_uniform_double(curandState* state) {
  return cuforge::random::fine_uniform(*state);
}

inline double curand_uniform_double(curandStatePhilox4_32_10* state) {
  return (curand(state) + 1.0) * 0x1p-32;
}

CUFORGE_FOR_STATES
float2 curand_normal2(State* state) {
  const float radius = sqrtf(-2 * logf(curand_uniform(state)));
  const float angle = 6.2831855f * curand_uniform(state);
  return {radius * sinf(angle), radius * cosf(angle)};
}

CUFORGE_FOR_STATES
double2 curand_normal2_double(State* state) {
  const double radius = sqrt(-2 * log(cuforge::random::fine_uniform(*state)));
  const double angle = 6.283185307179586 * cuforge::random::fine_uniform(*state);
  return {radius * sin(angle), radius * cos(angle)};
}

#define CUFORGE_NORMALS(Real, suffix)                                                   \
  /* The spare number is kept only for a call of the same kind. */                      \
  CUFORGE_FOR_STATES                                                                    \
  Real cuforge_normal##suffix(State* state, int kind) {                                 \
    if (state->boxmuller_flag##suffix == kind) {                                        \
      state->boxmuller_flag##suffix = 0;                                                \
      return state->boxmuller_extra##suffix;                                            \
    }                                                                                   \
    const Real##2 pair = curand_normal2##suffix(state);                                 \
    state->boxmuller_flag##suffix = kind;                                               \
    state->boxmuller_extra##suffix = pair.y;                                            \
    return pair.x;                                                                      \
  }                                                                                     \
  CUFORGE_FOR_STATES                                                                    \
  Real curand_normal##suffix(State* state) { return cuforge_normal##suffix(state, 1); } \
  CUFORGE_FOR_STATES                                                                    \
  Real curand_log_normal##suffix(State* state, Real mean, Real deviation) {             \
    return exp(mean + deviation * cuforge_normal##suffix(state, 2));                    \
  }                                                                                     \
  CUFORGE_FOR_STATES                                                                    \
  Real##2 curand_log_normal2##suffix(State* state, Real mean, Real deviation) {         \
    const Real##2 pair = curand_normal2##suffix(state);                                 \
    return {exp(mean + deviation * pair.x), exp(mean + deviation * pair.y)};            \
  }

CUFORGE_NORMALS(float, )
CUFORGE_NORMALS(double, _double)

#undef CUFORGE_NORMALS
#undef CUFORGE_FOR_STATES

inline uint4 curand4(curandStatePhilox4_32_10* state) {
  return {curand(state), curand(state), curand(state), curand(state)};
}

inline float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  return {curand_uniform(state), curand_uniform(state), curand_uniform(state),
          curand_uniform(state)};
}

inline double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  return {cuforge::random::fine_uniform(*state), cuforge::random::fine_uniform(*state)};
}

inline float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const float2 first = curand_normal2(state), second = curand_normal2(state);
  return {first.x, first.y, second.x, second.y};
}

CUFORGE_END
