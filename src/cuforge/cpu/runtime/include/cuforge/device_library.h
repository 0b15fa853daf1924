// The functions that device code may call without including anything.
#pragma once

#include "device/api.h"
#include "device/atomics.h"
#include "device/barriers.h"
#include "device/conversions.h"
#include "device/extra_math.h"
#include "device/hints.h"
#include "device/integers.h"
#include "device/libc.h"
#include "device/min_max.h"
#include "device/packed_integers.h"
#include "device/rounded_arithmetic.h"
#include "device/vector_math.h"
#include "device/warp.h"
