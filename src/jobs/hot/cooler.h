/* cooler.h - finds hot spots and applies their remedies.
 *
 * Each second, every process puts what it has sampled in the catalog. The lease holder merges those
 * reports, diagnoses each busy table, changes its remedies, and stores what it found.
 */
#pragma once

#include "router/router.h"

/* One for each process. */
struct cooler *cooler_start(struct router *router, const bool *leased);

/* Waits for the step under way, and frees the cooler. */
void cooler_stop(struct task *task, struct cooler *cooler);
