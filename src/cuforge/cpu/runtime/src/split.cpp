// Chooses which threads of a split block run next.
#include "split.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>

#include "addresses.h"
#include "worker.h"

namespace cuforge {
namespace {

// Loops over shorter rows gain nothing from vectors.
constexpr unsigned kShortestUsefulRow = 4;

void run_all(SplitBlock& b) {
  b.rows = b.all_rows;
  b.rows_end = b.all_rows + b.shape.y * b.shape.z;
  b.first = 0;
  b.limit = kReturned;
  b.runs_all = true;
}

#ifdef __SSE2__

__m128i sixteen(const std::uint8_t* states) {
  return _mm_load_si128(reinterpret_cast<const __m128i*>(states));
}

// The least state that is not `passed`, or kReturned.
unsigned least_state(const std::uint8_t* states, unsigned count, unsigned passed) {
  const __m128i other = _mm_set1_epi8(static_cast<char>(passed));
  __m128i least = _mm_set1_epi8(-1);
  for (unsigned rank = 0; rank < count; rank += 16) {
    const __m128i some = sixteen(states + rank);
    least = _mm_min_epu8(least, _mm_or_si128(some, _mm_cmpeq_epi8(some, other)));
  }
  least = _mm_min_epu8(least, _mm_srli_si128(least, 8));
  least = _mm_min_epu8(least, _mm_srli_si128(least, 4));
  least = _mm_min_epu8(least, _mm_srli_si128(least, 2));
  return _mm_cvtsi128_si32(_mm_min_epu8(least, _mm_srli_si128(least, 1))) & 255;
}

unsigned lanes_in_state(const std::uint8_t* states, unsigned state) {
  const __m128i wanted = _mm_set1_epi8(static_cast<char>(state));
  const unsigned low = _mm_movemask_epi8(_mm_cmpeq_epi8(sixteen(states), wanted));
  const unsigned high = _mm_movemask_epi8(_mm_cmpeq_epi8(sixteen(states + 16), wanted));
  return low | high << 16;
}

#else

unsigned least_state(const std::uint8_t* states, unsigned count, unsigned passed) {
  std::uint8_t least = kReturned;
  for (unsigned rank = 0; rank < count; ++rank) {
    least = std::min<std::uint8_t>(least, states[rank] == passed ? kReturned : states[rank]);
  }
  return least;
}

unsigned lanes_in_state(const std::uint8_t* states, unsigned state) {
  unsigned lanes = 0;
  for (int lane = 0; lane < warpSize; ++lane) lanes |= unsigned{states[lane] == state} << lane;
  return lanes;
}

#endif

// The first rank from `rank` on that runs, or that does not; or the number of threads.
unsigned next_rank(const SplitBlock& b, unsigned rank, bool runs) {
  for (; rank < b.count; rank = (rank | 31) + 1) {
    const unsigned lanes = (runs ? b.running[rank / 32] : ~b.running[rank / 32]) >> rank % 32;
    if (lanes) return std::min(rank + __builtin_ctz(lanes), b.count);
  }
  return b.count;
}

void list_running_rows(SplitBlock& b) {
  const Row* whole = b.all_rows;
  Row* row = b.some_rows;
  b.first = next_rank(b, 0, true);
  for (unsigned rank = b.first; rank < b.count; rank = next_rank(b, rank, true)) {
    for (const unsigned end = next_rank(b, rank, false); rank < end; ++row) {
      while (whole->start + whole->end <= rank) ++whole;
      *row = {rank - whole->start, std::min(end - whole->start, whole->end), whole->y, whole->z,
              whole->start};
      rank = whole->start + row->end;
    }
  }
  b.rows = b.some_rows;
  b.rows_end = row;
  b.runs_all = false;
}

}  // namespace

bool prepare_split_blocks(Worker& w) {
  const Kernel& kernel = *w.grid->kernel;
  const dim3 shape = w.grid->config.block;
  if (!kernel.run_block || (kernel.run_thread && shape.x < kShortestUsefulRow)) return false;
  SplitBlock& b = w.split;
  if (kernel.storage_bytes > b.storage_bytes) {
    b.storage_bytes = std::max<std::size_t>(2 * kernel.storage_bytes, 1 << 20);
    b.storage = reinterpret_cast<SplitStorage*>(map_guarded(b.storage_bytes, "a local array"));
    if (!b.storage) unsupported("more local variables than this machine has room for", kernel.site);
    b.shape.x = 0;
  }
  if (std::memcmp(&shape, &b.shape, sizeof shape) != 0) {
    b.shape = shape;
    b.count = volume(shape);
    for (unsigned row = 0; row < shape.y * shape.z; ++row) {
      b.all_rows[row] = {0, shape.x, row % shape.y, row / shape.y, row * shape.x};
    }
    std::memset(b.storage->states + b.count, kReturned, warpSize);  // for the last warp's rest
  }
  return true;
}

void run_split_block(Worker& w) {
  run_all(w.split);
  w.grid->kernel->run_block(w.grid->arguments, &w.split);
}

}  // namespace cuforge

using namespace cuforge;

// Chooses the threads of the earliest region, and returns that. Those that ran go on at `state`;
// where that is negative, each has stored its own.
extern "C" unsigned cuforge_schedule(SplitBlock& b, int state) {
  std::uint8_t* const states = b.storage->states;
  for (const Row* row = b.rows; state >= 0 && row != b.rows_end; ++row) {
    std::memset(states + row->start + row->first, state, row->end - row->first);
  }
  const unsigned region = least_state(states, b.count, kReturned);
  if (region == kReturned) return region;
  unsigned missing = 0;
  for (unsigned warp = 0; warp * warpSize < b.count; ++warp) {
    b.running[warp] = lanes_in_state(states + warp * warpSize, region);
    missing |= b.running[warp] ^ b.existing_lanes(warp);
  }
  if (!missing) return run_all(b), region;
  b.limit = least_state(states, b.count, region);
  list_running_rows(b);
  return region;
}
