#include "api/dynamodb/streams/names.h"

#include <inttypes.h>

#include "api/dynamodb/request/table_name.h"

enum {
    SHARD_PLACES = 100 /* a sequence number's last two digits are its shard */
};

_Static_assert((int)STREAM_SHARDS_MAX <= SHARD_PLACES, "a shard's number has two digits");

const char *stream_arn(struct arena *arena, struct stream_name name)
{
    return table_part_arn(arena, name.table, "stream", name.label);
}

static bool stream_arn_read(bytes_t text, struct stream_name *out)
{
    bytes_t rest, kind = BYTES("/stream/");
    if (text.size > ARN_LENGTH_MAX || !table_arn_split(text, &out->table, &rest) ||
        !bytes_has_prefix(rest, kind))
        return false;
    out->label = bytes_skip(rest, kind.size);
    return out->table.size > 0 && out->label.size > 0;
}

enum status stream_arn_check(struct scope *scope, bytes_t text, struct stream_name *out)
{
    return stream_arn_read(text, out) ? ST_OK : fail(scope, ST_INVALID, "Invalid StreamArn");
}

enum status stream_named(struct work *work, struct stream_name name, bool fresh,
                         const struct table **log)
{
    enum status status = streams_find(work, name, fresh, log);
    if (status != ST_NOT_FOUND)
        return status;
    return fail(work->scope, status, "Requested resource not found: Stream: %s not found",
                stream_arn(&work->scope->arena, name));
}

const char *shard_id(struct arena *arena, const struct table *log, uint32_t shard)
{
    return arena_printf(arena, "shardId-%020" PRIu64 "-%08" PRIx32,
                        log->created_us / MILLISECOND_US, shard);
}

bool shard_id_read(struct arena *arena, bytes_t text, const struct table *log, uint32_t *out)
{
    for (*out = 0; *out < log->definition.stream.shard_count; ++*out) {
        if (bytes_equal(text, bytes_of(shard_id(arena, log, *out))))
            return true;
    }
    return false;
}

bytes_t sequence_number(uint32_t shard, uint64_t record, char room[SEQUENCE_NUMBER_SIZE])
{
    char digits[DECIMAL_DIGITS_MAX];
    bytes_t number = bytes_of_number(record * SHARD_PLACES + shard, digits);
    memset(room, '0', SEQUENCE_NUMBER_SIZE);
    room[0] = '1'; /* so that a client that reads it as a number writes it back as long */
    memcpy(room + SEQUENCE_NUMBER_SIZE - number.size, number.data, number.size);
    return (bytes_t){room, SEQUENCE_NUMBER_SIZE};
}

bool sequence_number_read(bytes_t text, uint32_t shard, uint64_t *record)
{
    uint64_t number;
    if (text.size != SEQUENCE_NUMBER_SIZE || text.data[0] != '1' ||
        !bytes_to_number(bytes_skip(text, 1), UINT64_MAX, &number))
        return false;
    *record = number / SHARD_PLACES;
    return number % SHARD_PLACES == shard && *record > 0;
}

const char *iterator_text(struct arena *arena, const struct iterator *iterator)
{
    return arena_printf(arena, "%s|%" PRIu32 "|%" PRIu64 "|%" PRIu64,
                        stream_arn(arena, iterator->stream), iterator->shard, iterator->record,
                        iterator->issued_us);
}

static bool take_last_number(bytes_t *text, uint64_t max, uint64_t *out)
{
    const char *bar = memrchr(text->data, '|', text->size);
    if (!bar)
        return false;
    bytes_t digits = bytes_skip(*text, (size_t)(bar - text->data) + 1);
    text->size -= digits.size + 1;
    return bytes_to_number(digits, max, out);
}

bool iterator_read(bytes_t text, struct iterator *out)
{
    uint64_t shard;
    if (!take_last_number(&text, INT64_MAX, &out->issued_us) ||
        !take_last_number(&text, UINT64_MAX / SHARD_PLACES, &out->record) ||
        !take_last_number(&text, STREAM_SHARDS_MAX - 1, &shard))
        return false;
    out->shard = (uint32_t)shard;
    return stream_arn_read(text, &out->stream);
}
