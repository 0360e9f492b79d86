/* reads.h - gets, scans and fence checks over any engine. Each can give ST_WOULD_BLOCK. */
#pragma once

#include "shard/embedded/engine.h"

/* ST_INVALID unless a row can have this key. */
enum status check_key(struct scope *scope, bytes_t key);

/* As the engine's `get`, but it sees the reader's pending mutations. */
enum status read_row(struct reader *reader, struct row *row, bool with_value);

/* The fence's version, or 0. */
enum status read_fence(struct reader *reader, uint32_t shard, uint64_t table, uint64_t *out);

/* ST_STALE_MAP, with `refusal` set, unless the fence accepts the stamp. */
enum status check_fence(struct reader *reader, uint32_t shard, struct stamp stamp,
                        struct fence *refusal);

/* Answers a SHARD_GET or a SHARD_SCAN. */
enum status read_call(struct engine *engine, struct shard_call *call, bool may_block);

/* Answers a scan from a pinned view, whatever the fence. It blocks. */
enum status read_pinned(struct engine *engine, struct view *view, struct shard_call *call);

/* Reads a shard's identity row. */
enum status read_identity(struct engine *engine, struct scope *scope, uint32_t shard,
                          bool may_block, struct row *out);

/* The lowest id above `after` of a shard that has anything stored, or 0. It blocks. */
enum status read_next_shard(struct engine *engine, struct scope *scope, uint32_t after,
                            uint32_t *out);
