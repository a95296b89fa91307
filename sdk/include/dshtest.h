/* The test kit: boots real plugin libraries through the real host, inside a Check test.
 *
 * A test program defines tests with DSH_TEST and needs no main. Each runs in a process of its own,
 * in a new temporary folder, with an empty home and no model variables. It fails if it ends with
 * more threads or descriptors than it began with. */
#ifndef DSHTEST_H
#define DSHTEST_H

#include <check.h>
#include <dshlib.h>

void dsh_test_register(const TTest *test);

#define DSH_TEST(name)                                             \
    static void name##_body(void);                                 \
    START_TEST(name)                                               \
    {                                                              \
        name##_body();                                             \
    }                                                              \
    END_TEST                                                       \
    __attribute__((constructor)) static void name##_register(void) \
    {                                                              \
        dsh_test_register(name);                                   \
    }                                                              \
    static void name##_body(void)

/* Asserts that a call which takes `&err` succeeded, and shows the message if not. */
#define dsh_assert_ok(call, err) ck_assert_msg((call) >= 0, "%s: %s", #call, (err).message)
#define dsh_assert_contains(text, part) \
    ck_assert_msg(strstr(text, part), "'%s' does not contain '%s'", text, part)

/* The test's folders: the home, and the space, which is also the current directory. */
const char *dsh_test_home(void);
const char *dsh_test_space(void);
/* Writes a file and its folders. A relative path is in the space; "~/" stands for the home. */
void dsh_test_write(const char *path, const char *text);

/* Starts the tree that a layer describes, such as "- include: base". The layer is the profile
 * "test" in the home. The kit stops the tree at the end of the test. */
int dsh_test_try_boot(const char *layer, dsh_error *err);
void dsh_test_boot(const char *layer);
/* The base profile and one more row. `config` is a dsh_jsonf template. */
void dsh_test_boot_plugin(const char *id, const char *library, const char *config, ...)
    G_GNUC_PRINTF(3, 4);
#define dsh_test_boot_plugin(id, library, ...) \
    (DSH_JSON_CHECK_ARGS(__VA_ARGS__), dsh_test_boot_plugin(id, library, __VA_ARGS__))
/* Rewrites the layer and reloads. */
int dsh_test_reload(const char *layer, dsh_error *err);
void dsh_test_stop(void);

/* A context for the test's own hooks. What it registers lasts until the tree stops. */
dsh_ctx *dsh_test_ctx(void);
/* A running service. Do not keep it across a reload of its row. */
const void *dsh_test_service(const char *id);
/* A new session in the space. The kit releases it. */
dsh_session *dsh_test_session(void);

/* One call through the pipeline, with every ordinary ask answered yes. `session` may be NULL. Gives
 * {ok, value} or {ok, error: {code, message}}, and `text`, which is what a model would read. In
 * `args`, ' stands for ". The kit frees the result. */
const cJSON *dsh_test_call(dsh_session *session, const char *tool, const char *args);
/* The same, with a cancel token that fires after `limit_ms`. */
const cJSON *dsh_test_call_for(int64_t limit_ms, dsh_session *session, const char *tool,
                               const char *args);
/* Empty if the call succeeded. */
const char *dsh_test_error_code(const cJSON *outcome);

/* A mock HTTP server on loopback, which lasts until the end of the test. Queues one answer, and
 * returns the server's URL. In `body`, ' stands for ". With status 0, no answer ever comes. Once
 * the queue is empty, the answer is 404. */
const char *dsh_test_serve(int status, const char *body);
/* Every request so far, as it arrived. The kit frees it. */
const char *dsh_test_requests(void);

#endif
