/* Keeps each stream's log up to date, and trimmed. The chores' tables are the logs. */
#include "jobs/upkeep/chores.h"
#include "router/lifecycle.h"
#include "router/stream/relay.h"

/* An outbox is looked at less and less often while it stays empty. */
#define POLL_MIN_US (10 * MILLISECOND_US)
#define POLL_MAX_US (250 * MILLISECOND_US)

#define REST_FACTOR 8

#define TRIM_US (10 * SECOND_US)

uint64_t relay_turn(struct work *work, struct chore *chore)
{
    const struct table *log;
    struct relay_pass pass;
    uint64_t start_us = work_now_us(work);
    enum status status = table_require(work, chore->table, NULL, &log);
    if (status == ST_OK)
        status = relay_run(work, log, &chore->cursor, TURN_US, &pass);
    if (status != ST_OK)
        return chore_rest_after(status);
    if (!pass.complete)
        return 0;
    chore->tally_us = pass.rows > 0 ? 0 : LEAST(2 * chore->tally_us + POLL_MIN_US, POLL_MAX_US);
    /* A pass also steps over the rows that were deleted lately, so it can be slow for little. */
    uint64_t spent_us = LEAST(work_now_us(work) - start_us, TURN_US);
    uint64_t rest_us =
        pass.rows > 0 ? LEAST(REST_FACTOR * spent_us, POLL_MAX_US) : REST_FACTOR * spent_us;
    return GREATEST(chore->tally_us, POLL_MIN_US) + rest_us;
}

uint64_t trim_turn(struct work *work, struct chore *chore)
{
    const struct table *log;
    bool left;
    enum status status = table_require(work, chore->table, NULL, &log);
    if (status == ST_OK)
        status = relay_trim(work, log, TURN_US, &left);
    if (status != ST_OK)
        return chore_rest_after(status);
    return left ? 0 : TRIM_US;
}
