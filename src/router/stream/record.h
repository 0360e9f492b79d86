/* record.h - the rows of outboxes and logs.
 *
 * Both hold runs of records, numbered without gaps: an outbox one for each item, a log one for each
 * stream shard. A run's head has the run's own key, and each record has that and its number.
 */
#pragma once

#include "router/stream/streams.h"

bytes_t record_key(struct arena *arena, bytes_t head_key, uint64_t number);

/* The number in the key of one of the head's records. */
uint64_t record_number(bytes_t key, bytes_t head_key);

bytes_t record_pack(struct arena *arena, const struct stream_record *record);
enum status record_unpack(struct scope *scope, bytes_t row, struct stream_record *out);

bytes_t head_pack(struct arena *arena, struct stream_bounds bounds);

/* An empty row is the head of a run that has not begun. */
enum status head_unpack(struct scope *scope, bytes_t row, struct stream_bounds *out);

bytes_t log_head_key(struct arena *arena, uint32_t stream_shard);
