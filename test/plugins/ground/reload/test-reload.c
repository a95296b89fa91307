/* Edits to the layers of a running tree. */
#include <dshtest.h>
#include <poll.h>
#include <unistd.h>

#define LIMIT_ROW "- insert: [{id: limit, name: " FIXTURES "/write-limit.so}]\n"

static int notices[2];

static bool pass_on(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const char *row, const char *text)
{
    return dsh_fd_write(notices[1], dsh_str_of(text)) == 0;
}

/* Saves the file until the watcher, which starts on its own thread, has said something. */
static void save(const char *path, const char *layer, const char *expected)
{
    char said[2000] = "";

    for (int tries = 0; !strstr(said, expected); tries++) {
        ck_assert_msg(tries < 200, "no notice had '%s'; the last was '%s'", expected, said);
        dsh_test_write(path, layer);
        memset(said, 0, sizeof said);
        if (dsh_wait_fd(notices[0], POLLIN, 300, NULL, NULL) > 0)
            ck_assert_int_gt(read(notices[0], said, sizeof said - 1), 0);
    }
}

static bool can_write(void)
{
    return !*dsh_test_error_code(dsh_test_call(NULL, "write_file", "{'path':'a','content':'abc'}"));
}

DSH_TEST(a_saved_layer_takes_effect_and_a_bad_one_changes_nothing)
{
    static const dsh_notice_v1 screen = {pass_on};

    ck_assert_int_eq(pipe(notices), 0);
    dsh_test_boot("- include: base\n- {id: reload, for: null}\n");
    dsh_ctx_listen(dsh_test_ctx(), DSH_NOTICE_V1, &screen, NULL);
    ck_assert(can_write());

    save("~/patch.yml", LIMIT_ROW, "reloaded: limit");
    ck_assert(!can_write());
    save("~/patch.yml", "- insert: [", "the last good rows stay");
    save("~/patch.yml", LIMIT_ROW "- {id: limit, set: {max_byte: 9}}", "patch.yml:2");
    ck_assert(!can_write());
    save("~/patch.yml", LIMIT_ROW "- {id: limit, set: {max_bytes: 9}}", "reloaded: limit");
    ck_assert(can_write());
    save("~/plugins/new/layer.yml", "- {id: tool-files, disabled: true}", "reloaded: tool-files");
    ck_assert(!can_write());

    dsh_test_stop();
    close(notices[0]);
    close(notices[1]);
}
