#include <stdlib.h>

#include "base/memory.h"
#include "shard/embedded/rocksdb/database.h"
#include "shard/snapshot.h"

/* Until a write has its view, nobody can know of it. So that is where a hold stops it. */
static void wait_out_hold(struct database *database)
{
    for (struct timespec until; (until = database->held_until).tv_sec != 0;) {
        if (pthread_cond_clockwait(&database->hold_ended, &database->view_lock, CLOCK_MONOTONIC,
                                   &until) != 0)
            database->held_until.tv_sec = 0;
    }
}

void view_publish(struct database *database, uint64_t generation)
{
    struct view *view = must_malloc(sizeof *view);
    const rocksdb_snapshot_t *snapshot = rocksdb_create_snapshot(database->rocks);
    *view = (struct view){
        .references = 1,
        .generation = generation,
        .snapshot = snapshot,
        .options = read_options_new(snapshot, true),
    };
    pthread_mutex_lock(&database->view_lock);
    wait_out_hold(database);
    struct view *previous = TAILQ_FIRST(&database->views);
    TAILQ_INSERT_HEAD(&database->views, view, link);
    database->withdrawn = false;
    pthread_mutex_unlock(&database->view_lock);
    if (previous)
        view_release(database, previous);
}

struct view *view_acquire(struct database *database)
{
    pthread_mutex_lock(&database->view_lock);
    struct view *view = database->withdrawn ? NULL : TAILQ_FIRST(&database->views);
    if (view)
        view->references++;
    pthread_mutex_unlock(&database->view_lock);
    return view;
}

void view_release(struct database *database, struct view *view)
{
    if (--view->references > 0)
        return;
    rocksdb_readoptions_destroy(view->options);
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

bool views_withdraw(struct database *database)
{
    pthread_mutex_lock(&database->view_lock);
    bool withdrawn = database->withdrawn = database->pins == 0;
    pthread_mutex_unlock(&database->view_lock);
    return withdrawn;
}

void views_drain(struct database *database)
{
    view_release(database, TAILQ_FIRST(&database->views));
    pthread_mutex_lock(&database->view_lock);
    while (!TAILQ_EMPTY(&database->views))
        pthread_cond_wait(&database->view_ended, &database->view_lock);
    pthread_mutex_unlock(&database->view_lock);
}

struct view *view_pin(struct engine *engine, bool hold)
{
    struct database *database = database_of(engine);
    pthread_mutex_lock(&database->view_lock);
    bool withdrawn = database->withdrawn;
    database->pins += !withdrawn;
    /* A second hold does not lengthen the first. */
    if (hold && !withdrawn && database->held_until.tv_sec == 0) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        uint64_t us = (uint64_t)now.tv_nsec / 1000 + SNAPSHOT_PAUSE_MAX_US;
        database->held_until =
            (struct timespec){now.tv_sec + (time_t)(us / SECOND_US), (long)(us % SECOND_US) * 1000};
    }
    pthread_mutex_unlock(&database->view_lock);
    return withdrawn ? NULL : view_acquire(database);
}

bool view_resume(struct engine *engine, struct view *view)
{
    struct database *database = database_of(engine);
    pthread_mutex_lock(&database->view_lock);
    bool unchanged = TAILQ_FIRST(&database->views) == view;
    database->held_until.tv_sec = 0;
    pthread_cond_signal(&database->hold_ended);
    pthread_mutex_unlock(&database->view_lock);
    return unchanged;
}

void view_unpin(struct engine *engine, struct view *view)
{
    struct database *database = database_of(engine);
    view_release(database, view);
    pthread_mutex_lock(&database->view_lock);
    database->pins--;
    pthread_mutex_unlock(&database->view_lock);
}
