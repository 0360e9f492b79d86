#include "jobs/hot/findings.h"

#include <math.h>
#include <stdlib.h>

#include "jobs/hot/recovery.h"
#include "jobs/hot/split.h"
#include "jobs/hot/wording.h"
#include "router/heat/salting.h"

/* Low enough that sampling loses no key with 1%. */
#define LISTED_SHARE 0.007
#define LISTED_USES 10.0

/* A partition key is left out if one item, which is listed, has this much of its traffic. */
#define DOMINANT 0.8

struct finding {
    double share;
    const char *kind;
    bytes_t key;
    bytes_t sort_key;
    const char *remedy;
    const char *why;
};

struct list {
    const struct evidence *evidence;
    const struct load *load;
    struct finding *findings;
    size_t count;
};

bool findings_lists(const struct heat_sample *heavy, double table_uses)
{
    return (double)heavy->weight >= fmax(LISTED_SHARE * table_uses, LISTED_USES * USE);
}

static struct finding *add(struct list *list, double share, const char *kind, bytes_t key)
{
    struct finding *finding = ARENA_PUSH(list->load->arena, list->findings, list->count);
    *finding = (struct finding){fmin(share, 1), kind, key, .remedy = "none"};
    return finding;
}

/* Why a remedy that is due has not been applied. */
static const char *why_not_yet(const struct list *list)
{
    if (!list->evidence->cluster->cooling)
        return "automatic remedies are off";
    if (list->evidence->cluster->paused)
        return "moves are paused";
    if (list->load->table->remedies.salt_count >= SALTS_MAX)
        return "the table has as many salts as it may";
    return "it will be treated if it stays hot";
}

static void explain_item(struct finding *finding, const struct load *load,
                         const struct usage *usage)
{
    bool cached = load->table->settings.hot_cache_ms > 0;
    if (usage->of_kind[HEAT_WRITE] > usage->of_kind[HEAT_GET]) {
        finding->remedy = "combined writes";
        finding->why = "no hash can divide one item; writes that queue for it are committed once";
    } else {
        finding->remedy = cached ? "cached reads" : "shared reads";
        finding->why = cached ? "routers answer its eventually consistent reads from memory"
                              : "no hash can divide one item; identical reads share a round trip";
    }
}

static const char *why_salted(const struct salt *salt)
{
    return salt->manual ? "it was salted by hand" : "its rows are spread over every shard";
}

static void explain_key(struct finding *finding, const struct list *list, const struct spot *first,
                        struct cleave_key_range range)
{
    const struct salt *salt = remedies_salt_in(&list->load->table->remedies, range);
    const char *why_not = salt ? NULL : diagnose_key(list->load, first);
    finding->remedy = salt ? "salted" : "none";
    finding->why = salt ? why_salted(salt) : why_not ? why_not : why_not_yet(list);
}

static bool is_dominated(const struct evidence *evidence, const struct heat_sample *key)
{
    for (const struct heat_sample *other = evidence->heavy;
         other < evidence->heavy + evidence->heavy_count &&
         (double)other->weight >= DOMINANT * (double)key->weight;
         other++) {
        if (other != key && other->table == key->table && bytes_has_prefix(other->key, key->key) &&
            findings_lists(other, evidence->uses))
            return true;
    }
    return false;
}

static void add_key(struct list *list, const struct heat_sample *heavy)
{
    const struct load *load = list->load;
    const struct key_schema *schema = &load->table->definition.key;
    struct cleave_key_range range = range_of_prefix(load->arena, heavy->key);
    struct usage usage = load_usage(load, range);
    bytes_t partition_key = cleave_key_prefix(heavy->key, schema->partition_count);
    bool is_item = partition_key.size < heavy->key.size || !table_groups_rows(load->table);
    if (usage.rate == 0 || (!is_item && is_dominated(list->evidence, heavy)))
        return;
    struct finding *finding =
        add(list, (double)heavy->weight / list->evidence->uses, is_item ? "item" : "partition key",
            words_for_key(load->arena, partition_key));
    finding->sort_key = words_for_key(load->arena, bytes_skip(heavy->key, partition_key.size));
    if (is_item && usage_of_items(&usage) > 0)
        explain_item(finding, load, &usage);
    else
        explain_key(finding, list, load_seek(load, heavy->key), range);
}

static const char *shard_name(const struct list *list, uint32_t id)
{
    const struct site *site = cluster_site(list->evidence->cluster, id);
    return site ? site->name : "a shard that has left";
}

static void add_remedied_ranges(struct list *list)
{
    const struct load *load = list->load;
    const struct remedies *remedies = &load->table->remedies;
    for (size_t i = 0; i < remedies->salt_count; i++) {
        const struct salt *salt = &remedies->salts[i];
        double share = load_usage(load, salt->range).rate / load->total;
        if (share < LISTED_SHARE || salt_partition_key(load->table, salt->range).size > 0)
            continue;
        struct finding *finding =
            add(list, share, "range", words_for_range(load->arena, salt->range));
        finding->remedy = "salted";
        finding->why = why_salted(salt);
    }
    for (size_t i = 0; i < remedies->shift_count; i++) {
        const struct shift *shift = &remedies->shifts[i];
        double share = split_usage(load, shift).rate / load->total;
        if (share < LISTED_SHARE)
            continue;
        struct finding *finding = add(list, share, shift->hashed ? "slice" : "range",
                                      words_for_shift(load->arena, shift));
        finding->remedy = "split";
        finding->why = arena_printf(load->arena, "it was cut from a busy shard, and lent to %s",
                                    shard_name(list, shift->shard));
    }
}

/* What is overloaded still. A hot key has an entry already. */
static void add_diagnosis(struct list *list)
{
    const struct load *load = list->load;
    const struct diagnosis *diagnosis = list->evidence->diagnosis;
    if (diagnosis->ailment == AILMENT_TAIL) {
        add(list, diagnosis->trend.rate / load->total, "range",
            words_for_range(load->arena, diagnosis->range))
            ->why = why_not_yet(list);
    } else if (diagnosis->ailment == AILMENT_SPREAD || diagnosis->ailment == AILMENT_UNTREATED) {
        const char *name = shard_name(list, load->members.list[diagnosis->member].shard);
        add(list, load->rates[diagnosis->member] / load->total, "shard", bytes_of(name))->why =
            diagnosis->why ? diagnosis->why : why_not_yet(list);
    }
}

static int hottest_first(const void *a, const void *b)
{
    const struct finding *x = a, *y = b;
    return (x->share < y->share) - (x->share > y->share);
}

bytes_t findings_of(const struct evidence *evidence)
{
    const struct load *load = evidence->load;
    struct list list = {evidence, load, NULL, 0};
    for (size_t i = 0; i < evidence->heavy_count; i++) {
        const struct heat_sample *heavy = &evidence->heavy[i];
        if (heavy->table == load->table->id && findings_lists(heavy, evidence->uses))
            add_key(&list, heavy);
    }
    add_remedied_ranges(&list);
    if (list.count > 0)
        qsort(list.findings, list.count, sizeof *list.findings, hottest_first);
    add_diagnosis(&list);

    struct buffer out = {.arena = load->arena};
    for (size_t i = 0; i < list.count; i++) {
        const struct finding *finding = &list.findings[i];
        json_open(&out, '{');
        put_table_name(&out, load->table);
        json_put_text(&out, "kind", finding->kind);
        json_put_string(&out, "key", finding->key);
        if (finding->sort_key.size > 0)
            json_put_string(&out, "sort_key", finding->sort_key);
        json_put_real(&out, "share", round(finding->share * 1e4) / 1e4);
        json_put_unsigned(&out, "per_second", (uint64_t)round(finding->share * load->total));
        json_put_text(&out, "remedy", finding->remedy);
        json_put_text(&out, "why", finding->why);
        json_close(&out, '}');
    }
    return buffer_bytes(&out);
}
