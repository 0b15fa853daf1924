// From a warp's accesses, as the source has them, to the requests that a GPU would be given.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace cuforge::counters {

constexpr unsigned kLanes = 32;
constexpr unsigned kWidest = 16;  // bytes that one instruction moves for one lane

enum class Space : unsigned char { global, shared };

// What the active lanes of a warp do together.
struct WarpAccess {
  unsigned place;
  Space space;
  bool is_store;
  unsigned lanes;
  unsigned size;
  unsigned alignment;  // that a compiler can count on: a power of two, at most kWidest
  std::uintptr_t addresses[kLanes];
};

struct Cost {
  unsigned transactions = 0;
  unsigned ideal = 0;
};

// Sectors of global memory, or passes over the banks of shared memory. The size is 1 to kWidest.
Cost cost_of(const WarpAccess& request);

// The code was compiled without optimisation, so this does what nvcc would: it splits an access
// that is wider than its alignment, joins neighbours within it, and drops a repeated load.
class Combiner {
 public:
  using Sink = std::function<void(const WarpAccess& request)>;

  explicit Combiner(Sink sink) : sink_(std::move(sink)) {}
  void add(const WarpAccess& access);
  // At a barrier, and at the end.
  void flush();

 private:
  // Its addresses are those of aligned chunks, each `alignment` bytes long.
  struct Pending {
    WarpAccess chunks;
    unsigned bytes;  // one bit for each byte of the chunk
    bool is_stale;   // a store has come since
  };

  void add_piece(WarpAccess piece);
  void absorb_earlier();
  void issue(const Pending& pending, unsigned offset, unsigned width);

  Sink sink_;
  std::vector<Pending> pending_;
};

}  // namespace cuforge::counters
