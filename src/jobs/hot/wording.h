/* wording.h - keys, salts and shifts as an operator reads them. */
#pragma once

#include "base/json_write.h"
#include "router/table.h"

/* The key's values, with spaces between and binary ones in base64. */
bytes_t words_for_key(struct arena *arena, bytes_t key);

/* Such as "from 2027-01 to 2027-03". */
bytes_t words_for_range(struct arena *arena, struct cleave_key_range range);

/* The partition key, if the salt lies within one; otherwise its range. */
bytes_t words_for_salt(struct arena *arena, const struct table *table,
                       struct cleave_key_range salt);

bytes_t words_for_shift(struct arena *arena, const struct shift *shift);

/* Writes the members that name a table. */
void put_table_name(struct buffer *out, const struct table *table);

/* Empty unless the table holds an index. */
bytes_t index_name_of(const struct table *table);
