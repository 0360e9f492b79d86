#include "unit.h"

#include <pthread.h>

#include "runtime/event_loop.h"
#include "runtime/together.h"

enum {
    TIMERS = 500,
    POSTS = 20000
};

static uint64_t fake_time_us;

static uint64_t fake_now(struct loop_driver *driver)
{
    (void)driver;
    return fake_time_us;
}

static struct loop_driver fake_driver = {fake_now, fake_now, NULL};

static size_t fired_count;

static void check_on_time(struct timer *timer)
{
    assert_int_equal(timer->due_us, fake_time_us);
    fired_count++;
}

static void timers_fire_in_order_unless_stopped(UNUSED_STATE)
{
    struct loop *loop = loop_new(&fake_driver, 1);
    static struct timer timers[TIMERS];
    fake_time_us = 0;
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < TIMERS; i++) {
            timers[i].fire = check_on_time;
            timer_start(loop, &timers[i], 1 + loop_random(loop) % 300);
        }
    }
    for (size_t i = 0; i < TIMERS; i += 5)
        timer_stop(loop, &timers[i]);
    while (fake_time_us != NEVER_US)
        fake_time_us = loop_turn(loop);
    assert_int_equal(fired_count, TIMERS - TIMERS / 5);
    loop_free(loop);
}

static char trace[8];

static void note(char letter)
{
    trace[strlen(trace)] = letter;
}

static void note_edge(struct message *message)
{
    (void)message;
    note('e');
}

static void park_then_note(struct task *task, void *argument)
{
    *(struct task **)argument = task;
    note('s');
    task_park(task);
    note('w');
}

static void the_edge_follows_every_ready_task(UNUSED_STATE)
{
    struct loop *loop = loop_new(&fake_driver, 1);
    struct task *first, *second;
    struct message edge = {.deliver = note_edge};
    assert_true(task_start(loop, park_then_note, &first));
    assert_true(task_start(loop, park_then_note, &second));
    task_wake(first);
    task_wake(first);
    loop_at_edge(loop, &edge);
    task_wake(second);
    assert_int_equal(loop_turn(loop), NEVER_US);
    assert_string_equal(trace, "sswwe");
    loop_free(loop);
}

static void sleep_briefly(struct task *task, void *argument)
{
    (void)argument;
    task_sleep(task, 10);
}

static void tasks_past_the_bound_are_refused(UNUSED_STATE)
{
    struct loop *loop = loop_new(&fake_driver, 1);
    fake_time_us = 0;
    for (size_t i = 0; i < TASKS_MAX; i++)
        assert_true(task_start(loop, sleep_briefly, NULL));
    assert_false(task_start(loop, sleep_briefly, NULL));
    fake_time_us = 10;
    loop_turn(loop);
    assert_int_equal(task_count(loop), 0);
    loop_free(loop);
}

static size_t most_tasks, members_run;

static void run_member(struct task *task, size_t index, void *context)
{
    (void)context;
    assert_int_equal(index, members_run++);
    most_tasks = GREATEST(most_tasks, task_count(task_loop(task)));
    task_sleep(task, 10);
}

static void run_many_members(struct task *task, void *argument)
{
    tasks_together(task, TASKS_MAX, run_member, argument);
}

static void a_group_leaves_tasks_for_others(UNUSED_STATE)
{
    struct loop *loop = loop_new(&fake_driver, 1);
    fake_time_us = 0;
    assert_true(task_start(loop, run_many_members, NULL));
    for (; task_count(loop) > 0; fake_time_us += 10)
        loop_turn(loop);
    assert_int_equal(members_run, TASKS_MAX);
    assert_int_equal(most_tasks, TASKS_MAX / 2);
    loop_free(loop);
}

static struct message posts[POSTS];
static size_t delivered;
static struct task *receiver;

static void receive(struct message *message)
{
    assert_ptr_equal(message, &posts[delivered++]);
    task_wake(receiver);
}

static void *post_all(void *loop)
{
    for (size_t i = 0; i < POSTS; i++) {
        posts[i].deliver = receive;
        loop_post(loop, &posts[i]);
    }
    return NULL;
}

static void receive_all(struct task *task, void *argument)
{
    (void)argument;
    receiver = task;
    pthread_t sender;
    pthread_create(&sender, NULL, post_all, task_loop(task));
    while (delivered < POSTS)
        task_park(task);
    pthread_join(sender, NULL);
    task_sleep(task, MILLISECOND_US);
}

static void posts_from_another_thread_arrive_in_order(UNUSED_STATE)
{
    struct loop *loop = event_loop_new();
    event_loop_run_task(loop, receive_all, NULL);
    assert_int_equal(delivered, POSTS);
    event_loop_free(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_in_order_unless_stopped),
        cmocka_unit_test(the_edge_follows_every_ready_task),
        cmocka_unit_test(tasks_past_the_bound_are_refused),
        cmocka_unit_test(a_group_leaves_tasks_for_others),
        cmocka_unit_test(posts_from_another_thread_arrive_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
