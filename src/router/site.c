#include "router/site.h"

static const char *const state_names[] = {
    [SITE_JOINING] = "joining",
    [SITE_ACTIVE] = "active",
    [SITE_DRAINING] = "draining",
};

bool site_is_home(const struct site *site)
{
    return strcmp(site->location, LOCATION_HOME) == 0;
}

bool site_is_embedded(const struct site *site)
{
    return site_is_home(site) || site->location[0] == '/';
}

const char *site_state_name(enum site_state state)
{
    return state_names[state];
}

struct site site_copy(struct arena *arena, const struct site *site)
{
    struct site copy = *site;
    copy.name = arena_copy(arena, bytes_of(site->name)).data;
    copy.location = arena_copy(arena, bytes_of(site->location)).data;
    return copy;
}

void site_write(struct buffer *out, const struct site *site)
{
    json_put_unsigned(out, "id", site->id);
    json_put_text(out, "name", site->name);
    json_put_text(out, "location", site->location);
    json_put_unsigned(out, "weight", site->weight);
    json_put_text(out, "state", state_names[site->state]);
}

bool site_read(const struct json *json, struct site *out)
{
    int state = bytes_index(json_text(json_get(json, "state")), state_names, COUNT_OF(state_names));
    *out = (struct site){
        .id = (uint32_t)json_unsigned(json_get(json, "id")),
        .name = json_text(json_get(json, "name")).data,
        .location = json_text(json_get(json, "location")).data,
        .weight = (uint32_t)json_unsigned(json_get(json, "weight")),
        .state = (enum site_state)state,
    };
    return out->id > 0 && out->weight > 0 && out->weight <= WEIGHT_MAX && state >= 0;
}
