/* options.h - the choices about a table that only the API looks at. They are kept in its
 * definition's description. */
#pragma once

#include "api/dynamodb/tables/provision.h"
#include "router/table.h"

enum {
    NOT_GIVEN = -1
};

/* In the order of BillingMode's values. */
enum billing {
    BILLING_PROVISIONED,
    BILLING_ON_DEMAND,
};

struct index_provision {
    bytes_t name;
    struct provision provision;
};

struct table_options {
    enum billing billing;
    uint64_t on_demand_since_us; /* when it last became so, or 0 if it never has */
    struct provision provision;
    struct index_provision *indexes; /* the global ones; grown with ARENA_PUSH */
    size_t index_count;
    int table_class; /* or NOT_GIVEN */
    bool protected;
    bytes_t last_stream_label; /* of a stream that was disabled */
};

/* What CreateTable and UpdateTable both take. Any integer may be NOT_GIVEN. */
struct options_change {
    int billing;
    struct provision provision;
    int table_class;
    int protected;
};

#define TABLE_OPTIONS_NEW ((struct table_options){.table_class = NOT_GIVEN})

struct options_change options_change_read(const struct param *request);

/* ST_UNSUPPORTED if the request asks for something that only AWS can give a table. */
enum status options_refuse_cloud_only(const struct param *request);

enum status options_apply(struct scope *scope, const struct options_change *change, uint64_t now_us,
                          struct table_options *options);

/* The provision of the global index `name`, added empty if it has none. */
struct provision *options_of_index(struct arena *arena, struct table_options *options,
                                   bytes_t name);

struct table_options options_load(struct arena *arena, const struct table_definition *definition);
enum status options_store(struct scope *scope, const struct table_options *options,
                          struct table_definition *definition);

/* As members of the table's description. */
void options_describe(struct buffer *out, const struct table_options *options);

/* Writes a member that is a moment, as DynamoDB does: seconds since 1970. */
void time_put(struct buffer *out, const char *name, uint64_t time_us);
