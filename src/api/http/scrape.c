#include "api/http/scrape.h"

#include <time.h>
#include <uv.h>

#include "api/metrics/exposition.h"

static void put_limits(struct buffer *out, struct http_service *service)
{
    static const char *const labels[] = {[LIMIT_CONNECTIONS] = "limit=\"connections\"",
                                         [LIMIT_REQUESTS] = "limit=\"requests\"",
                                         [LIMIT_BUFFERS] = "limit=\"buffers\"",
                                         [LIMIT_BACKLOG] = "limit=\"backlog\""};
    exposition_family(out, "throttled_total", "Requests turned away, by the limit that they met.");
    for (size_t limit = 0; limit < LIMIT_COUNT; limit++)
        exposition_sample(out, "throttled_total", labels[limit], (double)service->throttled[limit]);
    exposition_single(out, "connections", "Open connections.", (double)service->connections);
    exposition_single(out, "connections_limit", "--max-connections.",
                      (double)service->connections_max);
    exposition_single(out, "connections_cut_total", "Connections closed for being idle or slow.",
                      (double)service->connections_cut);
    exposition_single(out, "buffers_bytes", "Large requests and responses in flight.",
                      (double)service->buffers);
    exposition_single(out, "buffers_limit_bytes", "--max-buffers.", (double)service->buffers_max);
}

static void put_process(struct buffer *out)
{
    exposition_family(out, "build_info", "The router's version.");
    exposition_sample(out, "build_info", "version=\"" CLEAVE_VERSION "\"", 1);
    size_t resident = 0;
    if (uv_resident_set_memory(&resident) == 0)
        exposition_single(out, "resident_memory_bytes", "The process's memory.", (double)resident);
    exposition_single(out, "cpu_seconds_total", "The process's processor time.",
                      (double)clock() / CLOCKS_PER_SEC);
}

void scrape_write(struct work *work, struct http_service *service, struct buffer *out)
{
    exposition_series(out, metrics_total(work, service->registry), work->grant);
    put_limits(out, service);
    put_process(out);
    exposition_cluster(out, work);
}
