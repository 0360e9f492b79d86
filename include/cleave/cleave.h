/* cleave.h - all of libcleave: hashes, keys, maps, placement, moves, salts and the sketch.
 *
 * The library does no I/O and keeps no state. Callers supply all memory, and any thread may call
 * it. A broken precondition fails an assertion.
 */
#pragma once

#include "cleave/hash.h"
#include "cleave/key.h"
#include "cleave/map.h"
#include "cleave/moves.h"
#include "cleave/number.h"
#include "cleave/placement.h"
#include "cleave/salt.h"
#include "cleave/sketch.h"
#include "cleave/systems.h"
