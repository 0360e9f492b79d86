#include "api/http/request_log.h"

#include <inttypes.h>
#include <netdb.h>

#include "router/table.h"

enum {
    QUOTED_SIZE_MAX = 300
};

/* Clients choose some of this text, so it is quoted, and stays on its line. */
static void put_quoted(struct buffer *line, const char *name, const char *text)
{
    buffer_printf(line, " %s=\"", name);
    for (size_t i = 0; text[i] && i < QUOTED_SIZE_MAX; i++) {
        unsigned char c = (unsigned char)text[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\')
            buffer_printf(line, "\\x%02x", c);
        else
            buffer_append_byte(line, (char)c);
    }
    buffer_append_byte(line, '"');
}

static void put_peer(struct buffer *line, struct MHD_Connection *carrier)
{
    const struct sockaddr *peer =
        MHD_get_connection_info(carrier, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    socklen_t size =
        peer->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);
    char host[NI_MAXHOST];
    if (getnameinfo(peer, size, host, sizeof host, NULL, 0, NI_NUMERICHOST) == 0)
        buffer_printf(line, " peer=%s", host);
}

static bool is_due(struct request_log *log, enum status status, uint64_t now_us)
{
    if (log->logs_all)
        return true;
    if (status != ST_DENIED && status < ST_CONFLICT)
        return false;
    if (now_us < log->quiet_until_us[status]) {
        log->left_out[status]++;
        return false;
    }
    log->quiet_until_us[status] = now_us + SECOND_US;
    return true;
}

void request_log_add(struct request_log *log, struct MHD_Connection *carrier,
                     const struct http_response *response, uint64_t request_id, uint64_t now_us)
{
    const struct request_record *record = &response->record;
    if (!is_due(log, record->status, now_us))
        return;
    struct buffer line = {.arena = response->body.arena};
    buffer_printf(&line, "request id=%" PRIu64 " operation=%s outcome=%s", request_id,
                  record->operation ? record->operation : NO_OPERATION,
                  metrics_outcome_name(record->status));
    for (size_t i = 0; i < record->cost.table_count; i++)
        buffer_printf(&line, "%s%.*s",
                      i ? "," : " tables=", BYTES_ARG(record->cost.tables[i]->definition.name));
    buffer_printf(&line, " shards=%zu rows_read=%zu us=%" PRIu64, record->cost.shard_count,
                  record->cost.rows_read, record->duration_us);
    if (carrier)
        put_peer(&line, carrier);
    if (response->key_name)
        put_quoted(&line, "key", response->key_name);
    if (response->refusal)
        put_quoted(&line, "reason", response->refusal);
    if (log->left_out[record->status] > 0)
        buffer_printf(&line, " similar_not_logged=%" PRIu64, log->left_out[record->status]);
    log->left_out[record->status] = 0;
    log->node->log(buffer_text(&line));
}
