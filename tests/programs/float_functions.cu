// The functions of floats that the CPU device has its own code for, against those of doubles.
// Each line gives the worst error in units of the last place, rounded up.
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int kCount = 1 << 18, kFunctions = 7;

__global__ void evaluate(const float* x, const float* y, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float results[kFunctions] = {expf(x[i]), exp2f(x[i]), logf(x[i]),      tanhf(x[i]),
                                     sinf(x[i]), cosf(x[i]),  powf(x[i], y[i])};
  for (int each = 0; each < kFunctions; ++each) out[each * kCount + i] = results[each];
}

double units_off(float got, double exact) {
  const float wanted = float(exact);
  if (isnan(wanted)) return isnan(got) && !signbit(got) ? 0 : 1e9;
  if (got == wanted) return signbit(got) == signbit(wanted) ? 0 : 1e9;
  const double unit = ldexp(1, fmax(ilogb(exact), -126) - 23);
  return isfinite(got) ? fabs(got - exact) / unit : 1e9;
}

int main() {
  const float special[] = {0.f, -0.f, 1, -1, 2, -2, 3, .5f, INFINITY, -INFINITY, NAN, 1e-42f, 88.7f};
  const int specials = sizeof special / sizeof *special;
  std::vector<float> x(kCount), y(kCount), out(kFunctions * kCount);
  for (unsigned i = 0; i < kCount; ++i) {
    const unsigned bits = i * 2654435761u;
    memcpy(&x[i], &bits, sizeof bits);
    if (i % 2) x[i] = int(bits) * 0x1p-31f * (i % 4 == 1 ? 2 : 150);
    y[i] = int(bits * 40503u) * 0x1p-31f * 20;
    if (i < specials * specials) x[i] = special[i % specials], y[i] = special[i / specials];
  }
  float* memory;
  cudaMalloc(&memory, (2 + kFunctions) * kCount * sizeof(float));
  cudaMemcpy(memory, x.data(), kCount * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpy(memory + kCount, y.data(), kCount * sizeof(float), cudaMemcpyHostToDevice);
  evaluate<<<kCount / 256, 256>>>(memory, memory + kCount, memory + 2 * kCount);
  cudaMemcpy(out.data(), memory + 2 * kCount, out.size() * sizeof(float), cudaMemcpyDeviceToHost);
  const char* names[kFunctions] = {"expf", "exp2f", "logf", "tanhf", "sinf", "cosf", "powf"};
  for (int each = 0; each < kFunctions; ++each) {
    double worst = 0;
    for (int i = 0; i < kCount; ++i) {
      const double a = x[i];
      const double exact[] = {exp(a), exp2(a), log(a), tanh(a), sin(a), cos(a), pow(a, y[i])};
      worst = fmax(worst, units_off(out[each * kCount + i], exact[each]));
    }
    printf("%s %.0f\n", names[each], ceil(worst));
  }
  cudaFree(memory);
}
