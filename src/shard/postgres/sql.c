#include "shard/postgres/sql.h"

#include "shard/postgres/row_id.h"

#define TEXT_OF(tokens) #tokens
#define EXPANDED_TEXT_OF(macro) TEXT_OF(macro)
#define CHUNK EXPANDED_TEXT_OF(ROW_ID_CHUNK_SIZE)

/* A reload can change each of these under an open connection, so every write looks again. */
#define DANGER                                                                              \
    "CASE WHEN current_setting('fsync') = 'off' THEN 'fsync is off'\n"                      \
    "  WHEN current_setting('full_page_writes') = 'off' THEN 'full_page_writes is off'\n"   \
    "  WHEN current_setting('zero_damaged_pages') = 'on' THEN 'zero_damaged_pages is on'\n" \
    "  WHEN current_setting('synchronous_standby_names') = ''\n"                            \
    "    AND current_setting('cleave.several_hosts') = 'on'\n"                              \
    "  THEN 'the URL names several hosts but synchronous_standby_names is empty' END"

/* Starts each write. A backup takes the lock alone, for a moment. */
#define BEGIN_WRITE "BEGIN\n" REFUSE_DANGER "  PERFORM pg_advisory_xact_lock_shared(0, 0);\n"

#define REFUSE_DANGER                                                     \
    "  IF (" DANGER ") IS NOT NULL THEN\n"                                \
    "    RAISE '%, so an acknowledged write could vanish', " DANGER ";\n" \
    "  END IF;\n"

const char sql_danger_query[] =
    "SELECT coalesce(" DANGER ",\n"
    "  CASE WHEN current_setting('data_sync_retry') = 'on' THEN 'data_sync_retry is on' END,\n"
    "  (SELECT 'the table cleave.' || min(relname) || ' is unlogged' FROM pg_class\n"
    "   WHERE relnamespace = to_regnamespace('cleave') AND relkind = 'r'\n"
    "     AND relpersistence <> 'p'))";

/* Free room in a page lets an update leave the index alone. Compression would cost more than all
 * the rest of a write. */
#define TABLES                                                                                    \
    "CREATE SCHEMA IF NOT EXISTS cleave;\n"                                                       \
    "CREATE TABLE cleave.format (version int NOT NULL);\n"                                        \
    "INSERT INTO cleave.format VALUES (" SQL_FORMAT_VERSION ");\n"                                \
    "CREATE TABLE cleave.fences (table_id int8 PRIMARY KEY, version int8 NOT NULL,\n"             \
    "  payload bytea NOT NULL, dropped_up_to bytea);\n"                                           \
    "CREATE TABLE cleave.rows (version int8 NOT NULL, id bytea NOT NULL, value bytea NOT NULL)\n" \
    "  WITH (fillfactor = 90, toast_tuple_target = 8160);\n"                                      \
    "ALTER TABLE cleave.rows ALTER id SET STORAGE EXTERNAL, ALTER value SET STORAGE EXTERNAL;\n"  \
    "ALTER TABLE cleave.rows ADD PRIMARY KEY (id);\n"

/* The rows, in order and within the limits, whose keys are `prefix` and then from `low` to `high`.
 * `prefix` is whole chunks, and `high` is NULL for no bound. */
#define WALK                                                                                     \
    "CREATE FUNCTION cleave.walk(table_id int8, prefix bytea, low bytea, high bytea,\n"          \
    "  backwards bool, count_values bool, rows_left int8, size_left int8)\n"                     \
    "RETURNS TABLE (key bytea, version int8, value bytea) STABLE LANGUAGE plpgsql AS $$\n"       \
    "DECLARE\n"                                                                                  \
    "  root bytea := int8send(table_id)\n"                                                       \
    "    || CASE WHEN prefix = '' THEN '\\x00'::bytea ELSE '\\x01' || sha256(prefix) END;\n"     \
    "  past_digests bytea := decode(repeat('ff', 33), 'hex');\n"                                 \
    "  first_id bytea := root || substr(low, 1, " CHUNK ")\n"                                    \
    "    || CASE WHEN length(low) > " CHUNK " THEN '\\x00'::bytea ELSE '' END;\n"                \
    "  end_id bytea := root || CASE WHEN length(high) <= " CHUNK " THEN high\n"                  \
    "    ELSE coalesce(substr(high, 1, " CHUNK "), decode(repeat('ff', " CHUNK "), 'hex'))\n"    \
    "      || past_digests END;\n"                                                               \
    "  chunk bytea;\n"                                                                           \
    "BEGIN\n"                                                                                    \
    "  LOOP\n"                                                                                   \
    "    chunk := NULL;\n"                                                                       \
    "    FOR key, version, value IN\n"                                                           \
    "      (SELECT prefix || substr(r.id, length(root) + 1), r.version, r.value\n"               \
    "       FROM cleave.rows r WHERE NOT backwards AND r.id >= first_id AND r.id < end_id\n"     \
    "       ORDER BY r.id) UNION ALL\n"                                                          \
    "      (SELECT prefix || substr(r.id, length(root) + 1), r.version, r.value\n"               \
    "       FROM cleave.rows r WHERE backwards AND r.id >= first_id AND r.id < end_id\n"         \
    "       ORDER BY r.id DESC)\n"                                                               \
    "    LOOP\n"                                                                                 \
    "      IF length(key) > length(prefix) + " CHUNK " THEN\n"                                   \
    "        chunk := substr(key, length(prefix) + 1, " CHUNK ");\n"                             \
    "        EXIT;\n"                                                                            \
    "      END IF;\n" YIELD_ROW "    END LOOP;\n"                                                \
    "    EXIT WHEN chunk IS NULL;\n"                                                             \
    "    FOR key, version, value IN SELECT * FROM cleave.walk(table_id, prefix || chunk,\n"      \
    "      CASE WHEN substr(low, 1, " CHUNK ") = chunk THEN substr(low, " CHUNK " + 1)\n"        \
    "        ELSE '' END,\n"                                                                     \
    "      CASE WHEN substr(high, 1, " CHUNK ") = chunk THEN substr(high, " CHUNK " + 1) END,\n" \
    "      backwards, count_values, rows_left, size_left)\n"                                     \
    "    LOOP\n" YIELD_ROW "    END LOOP;\n"                                                     \
    "    IF backwards THEN end_id := root || chunk || '\\x00'::bytea;\n"                         \
    "    ELSE first_id := root || chunk || past_digests; END IF;\n"                              \
    "  END LOOP;\n"                                                                              \
    "END $$;\n"

#define YIELD_ROW                                                                       \
    "      RETURN NEXT;\n"                                                              \
    "      rows_left := rows_left - 1;\n"                                               \
    "      size_left := size_left - length(key) - length(value) * count_values::int;\n" \
    "      IF rows_left = 0 OR size_left <= 0 THEN RETURN; END IF;\n"

/* The last five arrays have an element for each change. An expected version of -1 is any; a new
 * version of -1 only checks, and one of 0 deletes. */
#define TRY_COMMIT                                                                                \
    "CREATE FUNCTION cleave.try_commit(tables int8[], stamps int8[], whole_tables bool,\n"        \
    "  key_locks int8[],\n"                                                                       \
    "  commits int8[], ids bytea[], expected int8[], versions int8[], contents bytea[])\n"        \
    "RETURNS bytea VOLATILE LANGUAGE plpgsql AS $$\n"                                             \
    "DECLARE\n"                                                                                   \
    "  fence bytea;\n"                                                                            \
    "  places tid[];\n"                                                                           \
    "  refused int8[];\n" BEGIN_WRITE "  IF whole_tables THEN\n"                                  \
    "    PERFORM pg_advisory_xact_lock(unnest(tables));\n"                                        \
    "  ELSE\n"                                                                                    \
    "    PERFORM pg_advisory_xact_lock_shared(unnest(tables));\n"                                 \
    "    PERFORM pg_advisory_xact_lock(unnest(key_locks));\n"                                     \
    "  END IF;\n"                                                                                 \
    "  SELECT int8send(t.id) || coalesce(int8send(f.version) || f.payload, int8send(0))\n"        \
    "  INTO fence FROM (SELECT unnest(tables) id, unnest(stamps) stamp) t\n"                      \
    "  LEFT JOIN LATERAL (SELECT * FROM cleave.fences WHERE table_id = t.id LIMIT 1) f ON true\n" \
    "  WHERE t.id <> 0 AND (f.version IS NULL OR f.version > t.stamp);\n"                         \
    "  IF FOUND THEN RETURN 'F' || fence; END IF;\n"                                              \
    "  SELECT array_agg(r.ctid), array_agg(c.number)\n"                                           \
    "    FILTER (WHERE c.version NOT IN (-1, coalesce(r.version, 0)))\n"                          \
    "  INTO places, refused\n"                                                                    \
    "  FROM (SELECT unnest(commits) number, unnest(ids) id, unnest(expected) version,\n"          \
    "          unnest(versions) new_version) c\n"                                                 \
    "  LEFT JOIN LATERAL (SELECT ctid, version FROM cleave.rows WHERE id = c.id LIMIT 1) r\n"     \
    "    ON true;\n"                                                                              \
    "  MERGE INTO cleave.rows r\n"                                                                \
    "  USING (SELECT * FROM (SELECT unnest(commits) number, unnest(places) place,\n"              \
    "           unnest(ids) id, unnest(versions) version, unnest(contents) content) every\n"      \
    "         WHERE version <> -1 AND (number = ANY (refused)) IS NOT TRUE) c\n"                  \
    "  ON r.ctid = c.place\n"                                                                     \
    "  WHEN MATCHED AND c.version = 0 THEN DELETE\n"                                              \
    "  WHEN MATCHED THEN UPDATE SET version = c.version, value = c.content\n"                     \
    "  WHEN NOT MATCHED AND c.version <> 0 THEN INSERT VALUES (c.version, c.id, c.content);\n"    \
    "  IF refused IS NULL THEN RETURN 'D'; END IF;\n"                                             \
    "  RETURN 'D' || string_agg(DISTINCT int8send(number), '') FROM unnest(refused) number;\n"    \
    "END $$;\n"

/* One commit, and then rows that need neither locks nor checks. */
#define TRY_BULK                                                                          \
    "CREATE FUNCTION cleave.try_bulk(" COMMIT_TYPES ",\n"                                 \
    "  new_versions int8[], new_ids bytea[], new_contents bytea[], doomed_ids bytea[])\n" \
    "RETURNS bytea VOLATILE LANGUAGE plpgsql AS $$\n"                                     \
    "DECLARE\n"                                                                           \
    "  outcome bytea := cleave.try_commit(" COMMIT_ARGUMENTS ");\n"                       \
    "BEGIN\n"                                                                             \
    "  IF outcome = 'D' THEN\n"                                                           \
    "    DELETE FROM cleave.rows WHERE id = ANY (doomed_ids);\n"                          \
    "    INSERT INTO cleave.rows\n"                                                       \
    "    SELECT unnest(new_versions), unnest(new_ids), unnest(new_contents);\n"           \
    "  END IF;\n"                                                                         \
    "  RETURN outcome;\n"                                                                 \
    "END $$;\n"

/* An equal fence is written again, so that the call waits until the first write is replicated. */
#define TRY_FENCE                                                                 \
    "CREATE FUNCTION cleave.try_fence(target int8, stamp int8, content bytea)\n"  \
    "RETURNS bytea VOLATILE LANGUAGE plpgsql AS $$\n" BEGIN_WRITE                 \
    "  PERFORM pg_advisory_xact_lock(target);\n"                                  \
    "  INSERT INTO cleave.fences AS f VALUES (target, stamp, content)\n"          \
    "  ON CONFLICT (table_id) DO UPDATE SET version = stamp,\n"                   \
    "    payload = CASE WHEN f.version = stamp THEN f.payload ELSE content END\n" \
    "  WHERE f.version <= stamp;\n"                                               \
    "  IF FOUND THEN RETURN 'D'; END IF;\n"                                       \
    "  RETURN 'F' || int8send(target) || int8send(version) || payload\n"          \
    "  FROM cleave.fences WHERE table_id = target;\n"                             \
    "END $$;\n"

/* A step starts where the last one ended: until a vacuum, the index still holds what that deleted.
 */
#define TRY_DROP                                                                             \
    "CREATE FUNCTION cleave.try_drop(target int8, stamp int8)\n"                             \
    "RETURNS bytea VOLATILE LANGUAGE plpgsql AS $$\n"                                        \
    "DECLARE\n"                                                                              \
    "  first_id bytea;\n"                                                                    \
    "  end_id bytea := int8send(target) || '\\x02'::bytea;\n"                                \
    "  stop_id bytea := end_id;\n"                                                           \
    "  budget int8 := 8000000;\n"                                                            \
    "  doomed record;\n"                                                                     \
    "BEGIN\n"                                                                                \
    "  PERFORM cleave.try_fence(target, stamp, '');\n"                                       \
    "  SELECT coalesce(dropped_up_to, int8send(target)) INTO first_id\n"                     \
    "  FROM cleave.fences WHERE table_id = target;\n"                                        \
    "  FOR doomed IN SELECT id, length(id) + length(value) + 500 AS work FROM cleave.rows\n" \
    "    WHERE id >= first_id AND id < end_id ORDER BY id\n"                                 \
    "  LOOP\n"                                                                               \
    "    IF budget <= 0 THEN stop_id := doomed.id; EXIT; END IF;\n"                          \
    "    budget := budget - doomed.work;\n"                                                  \
    "  END LOOP;\n"                                                                          \
    "  DELETE FROM cleave.rows WHERE id >= first_id AND id < stop_id;\n"                     \
    "  UPDATE cleave.fences SET dropped_up_to = stop_id WHERE table_id = target;\n"          \
    "  RETURN CASE WHEN stop_id < end_id THEN 'R'::bytea ELSE 'D' END;\n"                    \
    "END $$;\n"

#define PROCEDURE(name, types, arguments)                                                  \
    "CREATE PROCEDURE cleave.do_" name "(" types ", OUT outcome bytea) LANGUAGE plpgsql\n" \
    "AS $$ BEGIN outcome := " SQL_ATTEMPT_PREFIX name "(" arguments "); COMMIT; END $$;\n"

#define COMMIT_TYPES "int8[], int8[], bool, int8[], int8[], bytea[], int8[], int8[], bytea[]"
#define COMMIT_ARGUMENTS "$1, $2, $3, $4, $5, $6, $7, $8, $9"
#define BULK_ARGUMENTS COMMIT_ARGUMENTS ", $10, $11, $12, $13"

#define DO_COMMIT PROCEDURE("commit", COMMIT_TYPES, COMMIT_ARGUMENTS)
#define DO_BULK \
    PROCEDURE("bulk", COMMIT_TYPES ", int8[], bytea[], bytea[], bytea[]", BULK_ARGUMENTS)
#define DO_FENCE PROCEDURE("fence", "int8, int8, bytea", "$1, $2, $3")
#define DO_DROP PROCEDURE("drop", "int8, int8", "$1, $2")

const char sql_schema[] =
    TABLES WALK TRY_COMMIT TRY_BULK TRY_FENCE TRY_DROP DO_COMMIT DO_BULK DO_FENCE DO_DROP;

/* With $4, a value's size takes the version's place. A value longer than $5 is withheld. */
#define SCANNED                                                 \
    "CASE WHEN $4 THEN length(value)::int8 ELSE version END,\n" \
    "CASE WHEN length(value) <= $5::int8 THEN value END\n"

#define SCAN(direction)                                                                        \
    "SELECT id, " SCANNED "FROM cleave.rows WHERE id >= $1 AND id < $2 ORDER BY id " direction \
    " LIMIT $3"

const struct sql_statement sql_statements[STATEMENT_COUNT] = {
    /* The fences of the tables $1, with a payload if one refuses its stamp in $2; then the rows. */
    [STATEMENT_GET] = {"get", false,
                       "SELECT int8send(table_id), version, CASE WHEN version >\n"
                       "  ($2::int8[])[array_position($1::int8[], table_id)] THEN payload END\n"
                       "FROM cleave.fences WHERE table_id = ANY ($1)\n"
                       "UNION ALL SELECT id, version, value FROM cleave.rows WHERE id = ANY ($3)"},
    [STATEMENT_SCAN] = {"scan", false, SCAN("ASC")},
    [STATEMENT_SCAN_REVERSE] = {"scan_reverse", false, SCAN("DESC")},
    [STATEMENT_WALK] = {"walk", false,
                        "SELECT key, " SCANNED "FROM cleave.walk($6, '', $1, $2, $7, $8, $3, $9)"},
    [STATEMENT_COMMIT] = {"commit", true, "CALL cleave.do_commit(" COMMIT_ARGUMENTS ", NULL)"},
    [STATEMENT_BULK] = {"bulk", true, "CALL cleave.do_bulk(" BULK_ARGUMENTS ", NULL)"},
    [STATEMENT_FENCE] = {"fence", true, "CALL cleave.do_fence($1, $2, $3, NULL)"},
    [STATEMENT_DROP] = {"drop", true, "CALL cleave.do_drop($1, $2, NULL)"},
};
