#include "router/plan.h"

#include "router/maps.h"

static const struct cleave_placement salt_placement = {CLEAVE_FIXED, 4096};

bool plan_is_current(const struct plan *plan, const struct table *table,
                     const struct cluster *cluster)
{
    return plan->membership == cluster->membership && plan->salt_revision == table->salt_revision &&
           scheme_equal(plan->scheme, table->settings.scheme);
}

bool table_is_settled(const struct table *table, const struct cluster *cluster)
{
    return table->state == TABLE_ACTIVE && !table->move &&
           plan_is_current(&table->settled, table, cluster);
}

struct plan plan_of(const struct table *table, const struct cluster *cluster,
                    struct cleave_map base)
{
    return (struct plan){cluster->membership, table->salt_revision, table->settings.scheme, base};
}

/* Fills in the slices of `shape`, starting from those of `previous`, which may be NULL. */
static const struct cleave_layout *place(struct arena *arena, struct cleave_layout shape,
                                         struct cleave_placement placement,
                                         const struct cleave_layout *previous,
                                         struct members members)
{
    size_t before = previous ? previous->slice_count : 0;
    struct cleave_slice *slices =
        ARENA_NEW(arena, struct cleave_slice,
                  cleave_place_bound(placement, before, members.list, members.count));
    struct cleave_layout *layout = ARENA_NEW(arena, struct cleave_layout, 1);
    *layout = shape;
    layout->slices = slices;
    layout->slice_count = cleave_place(placement, previous ? previous->slices : NULL, before,
                                       members.list, members.count, slices);
    return layout;
}

static struct cleave_map map_of_layout(struct arena *arena, const struct table *table,
                                       const struct cleave_layout *layout)
{
    struct map_builder builder = {.arena = arena};
    map_add_span(&builder, BYTES(""), layout);
    return map_finish(&builder, table->definition.key.partition_count);
}

struct cleave_map plan_hashed(struct arena *arena, const struct table *table,
                              struct members members)
{
    static const enum cleave_placement_kind kinds[] = {
        [SCHEME_FIXED] = CLEAVE_FIXED,
        [SCHEME_RING] = CLEAVE_RING,
        [SCHEME_RANDOM_RING] = CLEAVE_RANDOM_RING,
    };
    struct scheme scheme = table->settings.scheme;
    bool continues = table->settled.base.span_count && scheme_equal(table->settled.scheme, scheme);
    struct cleave_layout shape = {CLEAVE_HASHED_PARTITION_KEY, .function = scheme.function};
    return map_of_layout(arena, table,
                         place(arena, shape,
                               (struct cleave_placement){kinds[scheme.kind], scheme.count},
                               continues ? table->settled.base.spans->layout : NULL, members));
}

struct cleave_map plan_first(struct arena *arena, const struct table *table, struct members members)
{
    const struct settings *settings = &table->settings;
    if (settings->scheme.kind != SCHEME_RANGE)
        return plan_hashed(arena, table, members);
    struct map_builder builder = {.arena = arena};
    for (size_t i = 0; i <= settings->split_count; i++) {
        /* Tables start on different shards, so that many small ones spread too. */
        uint32_t shard = members.list[(table->id - 1 + i) % members.count].shard;
        map_add_span(&builder, i ? settings->split_at[i - 1] : BYTES(""),
                     layout_of_shard(arena, shard));
    }
    return map_finish(&builder, table->definition.key.partition_count);
}

/* `layout`, but with the shift's hashes on its shard. */
static const struct cleave_layout *
shift_slices(struct arena *arena, const struct cleave_layout *layout, const struct shift *shift)
{
    uint64_t first = shift_hash_of_bound(shift->range.start);
    uint64_t end = shift_hash_of_bound(shift->range.end);
    struct cleave_slice *slices = ARENA_NEW(arena, struct cleave_slice, layout->slice_count + 2);
    size_t count = 0;
    for (size_t i = 0; i < layout->slice_count && layout->slices[i].first < first; i++)
        slices[count++] = layout->slices[i];
    slices[count++] = (struct cleave_slice){first, shift->shard};
    if (!bytes_equal(shift->range.end, SHIFT_HASHES_END)) {
        slices[count++] = (struct cleave_slice){
            end, cleave_slices_route(layout->slices, layout->slice_count, end)};
        for (size_t i = 0; i < layout->slice_count; i++) {
            if (layout->slices[i].first > end)
                slices[count++] = layout->slices[i];
        }
    }
    struct cleave_layout *shifted = ARENA_NEW(arena, struct cleave_layout, 1);
    *shifted = (struct cleave_layout){layout->hashed, layout->function, slices, count};
    return shifted;
}

bool shift_applies(const struct shift *shift, struct members members, const struct cleave_map *base)
{
    return shift->hashed == (base->spans->layout->hashed != CLEAVE_HASHED_NOTHING) &&
           members_index(members, shift->shard) < members.count;
}

size_t members_index(struct members members, uint32_t shard)
{
    size_t index = 0;
    while (index < members.count && members.list[index].shard != shard)
        index++;
    return index;
}

struct cleave_map plan_shifted(struct arena *arena, const struct table *table,
                               struct members members, const struct cleave_map *base)
{
    struct cleave_map map = *base;
    for (size_t i = 0; i < table->remedies.shift_count; i++) {
        const struct shift *shift = &table->remedies.shifts[i];
        if (!shift_applies(shift, members, base))
            continue;
        if (shift->hashed) {
            map = map_of_layout(arena, table, shift_slices(arena, map.spans->layout, shift));
        } else {
            struct cleave_map lent =
                map_of_layout(arena, table, layout_of_shard(arena, shift->shard));
            map = map_patch(arena, &map, shift->range, &lent);
        }
    }
    return map;
}

struct cleave_map plan_salted(struct arena *arena, const struct table *table,
                              struct members members, const struct cleave_map *base)
{
    const struct remedies *remedies = &table->remedies;
    struct cleave_map shifted = plan_shifted(arena, table, members, base);
    if (remedies->salt_count == 0)
        return shifted;
    const struct cleave_layout *previous = NULL;
    for (size_t i = 0; i < table->map.span_count; i++) {
        if (table->map.spans[i].layout->hashed == CLEAVE_HASHED_WHOLE_KEY)
            previous = table->map.spans[i].layout;
    }
    struct cleave_layout shape = {CLEAVE_HASHED_WHOLE_KEY, .function = &cleave_xxh3};
    struct cleave_map spread =
        map_of_layout(arena, table, place(arena, shape, salt_placement, previous, members));
    struct map_builder builder = {.arena = arena};
    bytes_t from = BYTES("");
    for (size_t i = 0; i < remedies->salt_count; i++) {
        struct cleave_key_range range = remedies->salts[i].range;
        map_add_part(&builder, &shifted, (struct cleave_key_range){from, range.start});
        map_add_part(&builder, &spread, range);
        from = range.end;
    }
    map_add_part(&builder, &shifted, (struct cleave_key_range){from, CLEAVE_KEY_END});
    return map_finish(&builder, base->partition_parts);
}
