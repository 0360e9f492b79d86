/* bank.h - transactions whose results can be added up.
 *
 * Money moves between the accounts of two tables, and an account that is emptied is deleted. Each
 * transfer has a token, and is repeated until its outcome is known, and sometimes after that.
 * Two flags, which are absent or present, are each raised only with a check that the other is not.
 */
#pragma once

#include "workloads/model.h"

extern const bytes_t bank_tables[2];

/* Creates the tables. */
void bank_open(struct work *observer);
void bank_step(struct work *work);

/* Repeats every transfer, and checks that each has been carried out exactly once, or cancelled. */
void bank_check(struct work *observer);
