/* treatment.h - turns a diagnosis into a remedy, trying first the one that moves fewest rows. */
#pragma once

#include "jobs/hot/diagnosis.h"
#include "jobs/hot/watch.h"

/* Adds at most one remedy, and says what it was in `done`, which starts as NULL. */
enum status treat(struct work *work, struct watch *watch, const struct load *load,
                  const struct diagnosis *diagnosis, struct remedies *remedies, const char **done);
