// Shuffles and votes for all the running threads of a split block at once.
#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

#include "report.h"
#include "split.h"
#include "worker.h"

namespace cuforge {

// Lowered code has one of these for each call that waits.
struct Wait {
  const Site* site;
  const Site* const* certain_waits;  // by region: a wait that its threads cannot avoid, or null
  bool has_masks;                    // or all of them are 0xffffffff
};

namespace {

// Shuffles the lanes of `count` whole warps.
using Permute = void (*)(const unsigned* values, const unsigned* sources, unsigned* results,
                         unsigned count);

void permute_plainly(const unsigned* values, const unsigned* sources, unsigned* results,
                     unsigned count) {
  for (unsigned rank = 0; rank < count * warpSize; ++rank) {
    results[rank] = values[(rank & ~31u) | (sources[rank] & 31)];
  }
}

#ifdef __x86_64__

__attribute__((target("avx512f"))) void permute_by_16(const unsigned* values,
                                                      const unsigned* sources, unsigned* results,
                                                      unsigned count) {
  for (unsigned rank = 0; rank < count * warpSize; rank += 16) {
    const unsigned* const warp = values + (rank & ~31u);
    _mm512_store_si512(results + rank, _mm512_permutex2var_epi32(_mm512_load_si512(warp),
                                                                 _mm512_load_si512(sources + rank),
                                                                 _mm512_load_si512(warp + 16)));
  }
}

__attribute__((target("avx2"))) void permute_by_8(const unsigned* values, const unsigned* sources,
                                                  unsigned* results, unsigned count) {
  for (unsigned rank = 0; rank < count * warpSize; rank += 8) {
    const auto* const warp = reinterpret_cast<const __m256*>(values + (rank & ~31u));
    const __m256i from = *reinterpret_cast<const __m256i*>(sources + rank);
    const __m256 odd = _mm256_castsi256_ps(_mm256_slli_epi32(from, 28));
    const __m256 low = _mm256_blendv_ps(_mm256_permutevar8x32_ps(warp[0], from),
                                        _mm256_permutevar8x32_ps(warp[1], from), odd);
    const __m256 high = _mm256_blendv_ps(_mm256_permutevar8x32_ps(warp[2], from),
                                         _mm256_permutevar8x32_ps(warp[3], from), odd);
    *reinterpret_cast<__m256*>(results + rank) =
        _mm256_blendv_ps(low, high, _mm256_castsi256_ps(_mm256_slli_epi32(from, 27)));
  }
}

Permute fastest_permute() {
  unsigned a, b, c, d, saved;  // the last says which registers the system saves
  if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE)) return permute_plainly;
  __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return permute_plainly;
  if ((b & bit_AVX512F) && (saved & 0xe6) == 0xe6) return permute_by_16;
  return (b & bit_AVX2) && (saved & 6) == 6 ? permute_by_8 : permute_plainly;
}

#else

Permute fastest_permute() { return permute_plainly; }

#endif

// Calls visit(rank, partners) for each running lane of a warp. A lane in its mask that is absent
// must be on its way out, or the warp would wait for ever on a GPU.
template <class Visit>
void for_each_lane(const SplitBlock& b, const Wait& wait, unsigned warp, Visit visit) {
  const unsigned running = b.running_lanes(warp), first = warp * warpSize;
  unsigned named = 0;
  for (unsigned rest = running; rest; rest &= rest - 1) {
    const unsigned rank = first + __builtin_ctz(rest);
    unsigned mask = wait.has_masks ? b.storage->masks[rank] : ~0u;
    if (!(mask & rest & -rest)) {
      warn_of_own_lane(*wait.site);
      mask = running;
    }
    named |= mask;
    visit(rank, mask & running);
  }
  for (unsigned absent = named & b.existing_lanes(warp) & ~running; absent; absent &= absent - 1) {
    const unsigned lane = __builtin_ctz(absent), state = b.storage->states[first + lane];
    if (state != kReturned && wait.certain_waits[state]) {
      report_absent_lane(*wait.site, lane, *wait.certain_waits[state]);
    }
  }
}

bool is_whole(const SplitBlock& b, const Wait& wait, unsigned warp) {
  unsigned common = b.running_lanes(warp);
  for (int lane = 0; wait.has_masks && lane < warpSize; ++lane) {
    common &= b.storage->masks[warp * warpSize + lane];
  }
  return common == ~0u;
}

}  // namespace
}  // namespace cuforge

using namespace cuforge;

// Each does for the running threads what its namesake in cuforge/threads.h does for one.
extern "C" {

void cuforge_split_shuffle(const SplitBlock& b, const Wait& wait) {
  static const Permute permute = fastest_permute();
  SplitStorage& s = *b.storage;
  unsigned warp = b.runs_all && !wait.has_masks ? b.count / warpSize : 0;
  if (warp) permute(s.values, s.sources, s.results, warp);
  for (; warp * warpSize < b.count; ++warp) {
    const unsigned first = warp * warpSize;
    if (!b.running_lanes(warp)) continue;
    if (is_whole(b, wait, warp)) {
      permute(s.values + first, s.sources + first, s.results + first, 1);
      continue;
    }
    for_each_lane(b, wait, warp, [&](unsigned rank, unsigned partners) {
      const unsigned source = s.sources[rank] % warpSize;
      s.results[rank] = partners >> source & 1 ? s.values[first + source] : 0;
    });
  }
}

void cuforge_split_ballot(const SplitBlock& b, const Wait& wait) {
  SplitStorage& s = *b.storage;
  for (unsigned warp = 0; warp * warpSize < b.count; ++warp) {
    unsigned yes = 0;
    for (int lane = 0; lane < warpSize; ++lane)
      yes |= (s.values[warp * warpSize + lane] & 1) << lane;
    for_each_lane(b, wait, warp,
                  [&](unsigned rank, unsigned partners) { s.results[rank] = yes & partners; });
  }
}

void cuforge_split_sync_warp(const SplitBlock& b, const Wait& wait) {
  for (unsigned warp = 0; warp * warpSize < b.count; ++warp) {
    if (!is_whole(b, wait, warp)) for_each_lane(b, wait, warp, [](unsigned, unsigned) {});
  }
}

void cuforge_split_converge(const SplitBlock& b, const Wait&) {
  for (unsigned rank = 0; rank < b.count; ++rank) {
    b.storage->results[rank] = b.running_lanes(rank / warpSize);
  }
}

void cuforge_split_vote(const SplitBlock& b, const Wait&) {
  unsigned tally = 0;
  for (const Row* row = b.rows; row != b.rows_end; ++row) {
    for (unsigned x = row->first; x < row->end; ++x) {
      tally += b.storage->values[row->start + x] ? 1 : 1 << 16;
    }
  }
  for (unsigned rank = 0; rank < b.count; ++rank) b.storage->results[rank] = tally;
}
}
