/* scenario.h - one seed's story: a cluster is founded, stormed, healed and audited. */
#pragma once

#include "runtime/task.h"

task_function scenario_direct;
