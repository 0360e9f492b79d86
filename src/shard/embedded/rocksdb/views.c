#include <stdlib.h>

#include "base/memory.h"
#include "shard/embedded/rocksdb/database.h"

void view_publish(struct database *database, uint64_t generation)
{
    struct view *view = must_malloc(sizeof *view);
    const rocksdb_snapshot_t *snapshot = rocksdb_create_snapshot(database->rocks);
    *view = (struct view){
        .references = 1,
        .generation = generation,
        .snapshot = snapshot,
        .from_memory = read_options_new(snapshot, false),
        .from_disk = read_options_new(snapshot, true),
    };
    pthread_mutex_lock(&database->view_lock);
    struct view *previous = TAILQ_FIRST(&database->views);
    TAILQ_INSERT_HEAD(&database->views, view, link);
    pthread_mutex_unlock(&database->view_lock);
    if (previous)
        view_release(database, previous);
}

struct view *view_acquire(struct database *database)
{
    pthread_mutex_lock(&database->view_lock);
    struct view *view = TAILQ_FIRST(&database->views);
    view->references++;
    pthread_mutex_unlock(&database->view_lock);
    return view;
}

void view_release(struct database *database, struct view *view)
{
    if (--view->references > 0)
        return;
    rocksdb_readoptions_destroy(view->from_memory);
    rocksdb_readoptions_destroy(view->from_disk);
    rocksdb_release_snapshot(database->rocks, view->snapshot);
    pthread_mutex_lock(&database->view_lock);
    TAILQ_REMOVE(&database->views, view, link);
    pthread_cond_broadcast(&database->view_ended);
    pthread_mutex_unlock(&database->view_lock);
    free(view);
}

void view_wait_for_older(struct database *database, uint64_t generation)
{
    pthread_mutex_lock(&database->view_lock);
    while (TAILQ_LAST(&database->views, view_list)->generation < generation)
        pthread_cond_wait(&database->view_ended, &database->view_lock);
    pthread_mutex_unlock(&database->view_lock);
}
