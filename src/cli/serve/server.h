/* server.h - a running router. The first thread accepts connections and runs the cluster's jobs;
 * workers serve the requests. */
#pragma once

#include "api/http/service.h"
#include "cli/serve/listener.h"
#include "shard/embedded/store.h"

struct server_options {
    struct store *home; /* or NULL, with `join` */
    struct store_budget *budget;
    size_t shard_count; /* for a new home store */
    const char *join;
    size_t thread_count;
    uint64_t deadline_us;
    struct http_service *service;
    bool tls;
};

/* Serves until SIGTERM or SIGINT. SIGHUP reads the keys and the certificate again. */
enum status server_run(struct scope *scope, const struct server_options *options,
                       const struct listener *listener);
