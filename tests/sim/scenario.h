/* scenario.h - one seed's story: a cluster is founded, stormed, healed and audited. */
#pragma once

#include "world/observer.h"

story scenario_tell;
