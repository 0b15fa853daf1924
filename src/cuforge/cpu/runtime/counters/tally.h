// Chooses the launches and blocks that are traced, sums their counts, and writes them to the
// folder that CUFORGE_COUNTS names. profile/counts.py reads them.
#pragma once

#include "launch.h"
#include "trace.h"

namespace cuforge::counters {

// Every block of every launch calls this first. It gives the number of blocks that this one is to
// stand for, and 0 if it is not to be traced.
double block_starts(const Grid& grid);
void add_block(const Trace& trace, double weight);

}  // namespace cuforge::counters
