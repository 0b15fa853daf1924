#include "requests.h"

#include <algorithm>

namespace cuforge::counters {
namespace {

constexpr unsigned kSector = 32;
constexpr unsigned kBanks = 32;
constexpr unsigned kBankWidth = 4;
constexpr std::size_t kMostPending = 16;

// Where the given lanes' accesses begin, in units of so many bytes, each once. Gives their number.
unsigned distinct(const WarpAccess& request, unsigned lanes, unsigned unit, std::uintptr_t* found) {
  unsigned count = 0;
  for (; lanes; lanes &= lanes - 1) found[count++] = request.addresses[__builtin_ctz(lanes)] / unit;
  std::sort(found, found + count);
  return std::unique(found, found + count) - found;
}

Cost sectors_of(const WarpAccess& request) {
  std::uintptr_t found[kLanes];
  const unsigned bytes = distinct(request, request.lanes, request.size, found) * request.size;
  return {distinct(request, request.lanes, kSector, found), (bytes + kSector - 1) / kSector};
}

bool lanes_agree(const WarpAccess& request, unsigned distance) {
  for (unsigned rest = request.lanes; rest; rest &= rest - 1) {
    const unsigned lane = __builtin_ctz(rest), other = lane ^ distance;
    if (request.lanes >> other & 1 && request.addresses[lane] != request.addresses[other]) {
      return false;
    }
  }
  return true;
}

// Wide accesses are served by half or quarter warps, and lanes conflict only within one. Twice as
// many go at once where they read the same in pairs.
Cost passes_of(const WarpAccess& request) {
  const unsigned width = std::max(request.size, kBankWidth), words = width / kBankWidth;
  unsigned together = kLanes / words;
  if (words > 1 && !request.is_store && (lanes_agree(request, 1) || lanes_agree(request, 2))) {
    together *= 2;
  }
  Cost cost;
  for (unsigned first = 0; first < kLanes; first += together) {
    const unsigned lanes = request.lanes & (~0u >> (kLanes - together) << first);
    if (!lanes) continue;
    std::uintptr_t found[kLanes];
    unsigned in_bank[kBanks] = {};
    const unsigned count = distinct(request, lanes, width, found);
    for (unsigned each = 0; each < count; ++each) ++in_bank[found[each] * words % kBanks];
    cost.transactions += *std::max_element(in_bank, in_bank + kBanks);
    ++cost.ideal;
  }
  return cost;
}

std::uintptr_t first_address(const WarpAccess& access) {
  return access.addresses[__builtin_ctz(access.lanes)];
}

// The largest power of two that divides `number`, up to `limit`.
unsigned divisor(std::uintptr_t number, unsigned limit) {
  number |= limit;
  return static_cast<unsigned>(number & -number);
}

unsigned byte_range(unsigned offset, unsigned width) { return ((1u << width) - 1) << offset; }

// How far the access lies into the chunks, if equally far in every lane; else more than fits.
std::uintptr_t offset_in(const WarpAccess& chunks, const WarpAccess& access) {
  const std::uintptr_t offset =
      first_address(access) - chunks.addresses[__builtin_ctz(access.lanes)];
  if (offset >= kWidest) return kWidest;
  for (unsigned rest = access.lanes; rest; rest &= rest - 1) {
    const unsigned lane = __builtin_ctz(rest);
    if (access.addresses[lane] - chunks.addresses[lane] != offset) return kWidest;
  }
  return offset;
}

void advance(WarpAccess& access, std::uintptr_t bytes) {
  for (std::uintptr_t& address : access.addresses) address += bytes;
}

}  // namespace

Cost cost_of(const WarpAccess& request) {
  return request.space == Space::global ? sectors_of(request) : passes_of(request);
}

void Combiner::add(const WarpAccess& access) {
  WarpAccess piece = access;
  std::uintptr_t differences = 0;
  for (unsigned rest = access.lanes; rest; rest &= rest - 1) {
    differences |= access.addresses[__builtin_ctz(rest)] - first_address(access);
  }
  // One instruction serves all lanes, so it must be aligned in each.
  piece.alignment = divisor(differences, access.alignment);
  piece.size = divisor(first_address(access) | access.size, piece.alignment);
  for (unsigned done = 0; done < access.size; done += piece.size) {
    add_piece(piece);
    advance(piece, piece.size);
  }
}

void Combiner::add_piece(WarpAccess piece) {
  if (piece.is_store) {
    for (Pending& earlier : pending_) earlier.is_stale |= earlier.chunks.space == piece.space;
  }
  for (auto earlier = pending_.rbegin(); earlier != pending_.rend(); ++earlier) {
    const WarpAccess& chunks = earlier->chunks;
    if (chunks.space != piece.space || piece.lanes & ~chunks.lanes) continue;
    const std::uintptr_t offset = offset_in(chunks, piece);
    if (offset + piece.size > chunks.alignment) continue;
    const unsigned bytes = byte_range(offset, piece.size), known = earlier->bytes & bytes;
    if (known == bytes && !piece.is_store && !earlier->is_stale) return;
    if (known) break;
    if (chunks.is_store == piece.is_store && chunks.lanes == piece.lanes) {
      earlier->bytes |= bytes;
      return;
    }
  }
  if (pending_.size() == kMostPending) {
    issue(pending_.front(), 0, pending_.front().chunks.alignment);
    pending_.erase(pending_.begin());
  }
  const std::uintptr_t offset = first_address(piece) % piece.alignment;
  advance(piece, -offset);
  pending_.push_back({piece, byte_range(offset, piece.size), false});
  absorb_earlier();
}

// Only the first field of a struct shows its alignment, and it may come after its neighbours.
void Combiner::absorb_earlier() {
  for (std::size_t index = pending_.size() - 1; index--;) {
    Pending& last = pending_.back();
    const WarpAccess& chunks = pending_[index].chunks;
    if (chunks.space != last.chunks.space) continue;
    if (chunks.is_store != last.chunks.is_store) break;
    if (chunks.lanes != last.chunks.lanes || chunks.alignment >= last.chunks.alignment) continue;
    const std::uintptr_t offset = offset_in(last.chunks, chunks);
    if (offset + chunks.alignment > last.chunks.alignment) continue;
    last.bytes |= pending_[index].bytes << offset;
    pending_.erase(pending_.begin() + index);
  }
}

void Combiner::issue(const Pending& pending, unsigned offset, unsigned width) {
  const unsigned used = __builtin_popcount(pending.bytes & byte_range(offset, width));
  if (!used) return;
  // A load may fetch more than is needed; a store may not write more.
  if (pending.chunks.is_store ? used < width : used * 2 <= width) {
    issue(pending, offset, width / 2);
    issue(pending, offset + width / 2, width / 2);
    return;
  }
  WarpAccess request = pending.chunks;
  request.size = width;
  advance(request, offset);
  sink_(request);
}

void Combiner::flush() {
  for (const Pending& pending : pending_) issue(pending, 0, pending.chunks.alignment);
  pending_.clear();
}

}  // namespace cuforge::counters
