/* The file tools, through the pipeline. */
#include <dsh/approvals.h>
#include <dshtest.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SECRET "hunter2hunter2"
#define assert_call(tool, args, code) ck_assert_str_eq(call(tool, args), code)

static dsh_session *session;
static const cJSON *value;
static const char *text;

/* The last ask's preview, and what to do while the prompt is open. */
static char preview[1000];
static void (*during_ask)(void);

static void note_preview(G_GNUC_UNUSED void *data, dsh_str ask, G_GNUC_UNUSED dsh_str answer)
{
    g_autoptr(cJSON) tree = dsh_json_tree(dsh_json_member(ask, "request"));

    g_strlcpy(preview, dsh_json_string(dsh_json_get(tree, "preview"), "text", "?"), sizeof preview);
    if (during_ask)
        during_ask();
}

static bool leave_to_others(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_str ask,
                            G_GNUC_UNUSED dsh_cancel *cancel)
{
    return false;
}

/* Redacts what stands between << and >>, which may be many lines apart. */
static int redact(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_text_source source,
                  G_GNUC_UNUSED dsh_str key, dsh_str input, dsh_buf *out,
                  G_GNUC_UNUSED dsh_error *err)
{
    const char *start = memmem(input.ptr, input.len, "<<", 2), *end = input.ptr + input.len;
    const char *stop = start ? memmem(start, (size_t)(end - start), ">>", 2) : NULL;

    if (stop)
        dsh_buf_printf(out, "%.*s" DSH_REDACTED_PREFIX "test]%.*s", (int)(start + 2 - input.ptr),
                       input.ptr, (int)(end - stop), stop);
    return stop != NULL;
}

static void boot(void)
{
    static const dsh_attendant_v1 attendant = {leave_to_others, note_preview};
    static const dsh_text_filter_v1 filter = {redact};

    dsh_test_boot("- include: base/core\n- include: base/models\n- include: base/workspace\n");
    dsh_ctx_listen(dsh_test_ctx(), DSH_ATTENDANT_V1, &attendant, NULL);
    dsh_ctx_listen(dsh_test_ctx(), DSH_TEXT_FILTER_V1, &filter, NULL);
}

/* "ok", or the error's code. No call may ever show the secret. */
static const char *call(const char *tool, const char *args)
{
    *preview = '\0';
    const cJSON *result = dsh_test_call(session, tool, args);
    DSH_BUF(all);

    dsh_json_print(&all, result);
    ck_assert_msg(!strstr(all.ptr, "hunter") && !strstr(preview, "hunter"), "leak: %.900s",
                  all.ptr);
    value = dsh_json_get(result, "value");
    text = dsh_json_string(result, "text", "");
    return dsh_json_string(dsh_json_get(result, "error"), "code", "ok");
}

static void assert_file(const char *path, const char *expected)
{
    g_autofree char *bytes = NULL;

    ck_assert_msg(g_file_get_contents(path, &bytes, NULL, NULL), "%s is missing", path);
    ck_assert_str_eq(bytes, expected);
}

static void write_lines(const char *path, int count, const char *line, const char *last)
{
    DSH_BUF(lines);

    for (int i = 0; i < count; i++)
        dsh_buf_puts(&lines, line);
    dsh_buf_puts(&lines, last);
    dsh_test_write(path, lines.ptr);
}

DSH_TEST(a_read_numbers_its_lines_and_says_how_to_go_on)
{
    boot();
    dsh_test_write("a", "\xEF\xBB\xBFone\ncafé\nthree");
    assert_call("read_file", "{'path':'a'}", "ok");
    ck_assert_str_eq(text, "1\tone\n2\tcafé\n3\tthree\n");
    assert_call("read_file", "{'path':'a','offset':2,'limit':1}", "ok");
    ck_assert_str_eq(text, "2\tcafé\n[The file has 3 lines. Read on with offset 3.]\n");
    assert_call("read_file", "{'path':'a','offset':4}", "past_end");
    dsh_test_write("a", "");
    assert_call("read_file", "{'path':'a'}", "ok");
    dsh_assert_contains(text, "empty");
    assert_call("echo", "{'text':'hi'}", "ok");
    ck_assert_str_eq(text, "hi");
}

DSH_TEST(pages_add_up_to_the_file_and_reach_the_model_whole)
{
    DSH_BUF(pages);

    boot();
    write_lines("a", 5000, "a line that is some forty bytes long 中\r\n", "end");
    for (int64_t offset = 1; offset; offset = dsh_json_int(value, "next_offset", 0)) {
        g_autofree char *args = g_strdup_printf("{'path':'a','offset':%ld}", offset);
        const char *code = call("read_file", args);
        g_autofree char *last =
            g_strdup_printf("\n%ld\t", dsh_json_int(value, "next_offset", 5002) - 1);

        ck_assert_str_eq(code, "ok");
        ck_assert(strstr(text, last) && strlen(text) < 42000 && !strchr(text, '\r'));
        dsh_buf_puts(&pages, dsh_json_string(value, "content", ""));
    }
    assert_file("a", pages.ptr);
}

DSH_TEST(what_is_no_ordinary_text_gets_an_error_or_a_bounded_slice)
{
    boot();
    dsh_test_write("huge", "");
    dsh_test_write("binary", "");
    write_lines("long", 300000, "中", "\nnext\n");
    ck_assert(mkfifo("fifo", 0600) == 0 && truncate("huge", 1 << 30) == 0 &&
              truncate("binary", 9) == 0);
    assert_call("read_file", "{'path':'fifo'}", "not_a_file");
    assert_call("write_file", "{'path':'fifo','content':'x'}", "not_a_file");
    assert_call("read_file", "{'path':'.'}", "not_a_file");
    assert_call("read_file", "{'path':'huge'}", "too_large");
    assert_call("read_file", "{'path':'binary'}", "not_text");
    assert_call("read_file", "{'path':'missing'}", "not_found");
    assert_call("read_file", "{'path':'long'}", "ok");
    ck_assert(strlen(text) < 42000 && strstr(text, "中\n[This line goes on") &&
              strstr(text, "offset 2"));
}

DSH_TEST(spilled_output_on_one_line_can_be_paged_to_its_end)
{
    boot();
    session = dsh_test_session();
    g_autofree char *path = g_strdup_printf("%s/spill/%s/a.txt", dsh_test_home(), session->id);
    g_autofree char *args = g_strdup_printf("{'path':'%s','offset':26}", path);

    write_lines(path, 100000, "x", "end");
    assert_call("read_file", args, "ok");
    ck_assert_str_eq(text, "26\tend\n");
}

DSH_TEST(a_listing_is_sorted_marked_and_bounded)
{
    boot();
    dsh_test_write("dir/.keep", "");
    dsh_test_write("a\nb", "");
    ck_assert_int_eq(symlink("dir", "link"), 0);
    assert_call("list_dir", "{'path':'.'}", "ok");
    ck_assert_str_eq(text, "\"a\\nb\"\ndir/\nlink@\n");
    for (int i = 0; i < 1100; i++) {
        g_autofree char *name = g_strdup_printf("dir/%d", i);

        close(creat(name, 0600));
    }
    assert_call("list_dir", "{'path':'link'}", "ok");
    ck_assert(strstr(text, "first 1000 of 1101"));
}

DSH_TEST(a_write_creates_its_folders_and_is_previewed)
{
    struct stat info;

    boot();
    umask(022);
    assert_call("write_file", "{'path':'x/y/a','content':'one\\n'}", "ok");
    assert_file("x/y/a", "one\n");
    ck_assert_str_eq(preview, "--- /dev/null\n+++ b/x/y/a\n@@ -0,0 +1,1 @@\n+one\n");
    ck_assert_str_eq(dsh_json_string(value, "diff", ""), preview);
    ck_assert_str_eq(text, "Created x/y/a (+1 -0 lines).");
    ck_assert(stat("x/y/a", &info) == 0 && (info.st_mode & ALLPERMS) == 0644);
    assert_call("edit_file", "{'path':'x/y/a','old_text':'two','new_text':'2'}", "no_match");
    ck_assert_msg(!*preview, "someone was asked about an edit that cannot apply");
    assert_call("edit_file", "{'path':'z/a','old_text':'a','new_text':'b'}", "not_found");
    assert_call("write_file", "{'path':'z/','content':''}", "not_a_file");
    ck_assert(!g_file_test("z", G_FILE_TEST_EXISTS));
}

DSH_TEST(an_edit_keeps_all_other_bytes_in_any_encoding)
{
    boot();
    for (const char *const *start =
             DSH_LIST("\xEF\xBB\xBF", "# \xD6\xD0\xCE\xC4\r\n", "# caf\xE9\n");
         *start; start++) {
        g_autofree char *after = g_strconcat(*start, "x=2\n", NULL);

        write_lines("a", 1, *start, "x=1\n");
        assert_call("edit_file", "{'path':'a','old_text':'x=1','new_text':'x=2'}", "ok");
        assert_file("a", after);
    }
    assert_call("edit_file", "{'path':'a','old_text':'x=2','new_text':'é'}", "not_utf8");
    assert_call("edit_file", "{'path':'a','old_text':'caf\uFFFD','new_text':'tea'}", "not_utf8");
    assert_call("write_file", "{'path':'a','content':'# caf\uFFFD\\nx=3\\n'}", "not_utf8");
    assert_file("a", "# caf\xE9\nx=2\n");
}

DSH_TEST(links_mode_owner_and_attributes_are_kept)
{
    struct stat before, after;

    boot();
    dsh_test_write("a", "one two");
    ck_assert(symlink("a", "soft") == 0 && chmod("a", 0755) == 0);
    ck_assert(geteuid() != 0 || chown("a", 1234, 5678) == 0);
    bool tagged = setxattr("a", "user.tag", "x", 1, 0) == 0;

    stat("a", &before);
    assert_call("edit_file", "{'path':'soft','old_text':'one','new_text':'1'}", "ok");
    stat("a", &after);
    ck_assert(g_file_test("soft", G_FILE_TEST_IS_SYMLINK) && after.st_mode == before.st_mode);
    ck_assert(after.st_uid == before.st_uid && after.st_gid == before.st_gid);
    ck_assert(!tagged || getxattr("a", "user.tag", NULL, 0) == 1);
    ck_assert_msg(after.st_ino != before.st_ino, "the write was not atomic");
    ck_assert_int_eq(link("a", "hard"), 0);
    assert_call("edit_file", "{'path':'hard','old_text':'two','new_text':'twenty'}", "ok");
    assert_file("a", "1 twenty");
    assert_call("write_file", "{'path':'hard','content':'2'}", "ok");
    assert_file("a", "2");
}

static int refuse_target(G_GNUC_UNUSED void *data, G_GNUC_UNUSED dsh_call *checked,
                         const char *resource, G_GNUC_UNUSED bool claimed, dsh_error *err)
{
    g_autofree char *target = g_strconcat("file:", dsh_test_space(), "/target", NULL);

    return dsh_same(resource, target) ? dsh_fail(err, "test", "out of scope") : 0;
}

DSH_TEST(policy_sees_the_real_target_of_a_link)
{
    static const dsh_tool_hooks hooks = {.check_resource = refuse_target};

    boot();
    const dsh_tools_v1 *tools = dsh_test_service(DSH_TOOLS_V1);

    tools->add_hooks(tools, dsh_test_ctx(), &hooks, NULL, NULL);
    dsh_test_write("target", "old");
    ck_assert_int_eq(symlink("target", "soft"), 0);
    assert_call("read_file", "{'path':'soft'}", DSH_E_DENIED);
    assert_call("write_file", "{'path':'soft','content':'new'}", DSH_E_DENIED);
    assert_file("target", "old");
}

static void save_as_user(void)
{
    dsh_test_write("a", "3 saved");
}

DSH_TEST(a_session_changes_only_what_it_has_read)
{
    boot();
    session = dsh_test_session();
    dsh_test_write("a", "1");
    assert_call("edit_file", "{'path':'a','old_text':'1','new_text':'2'}", "not_read");
    assert_call("write_file", "{'path':'a','content':'2'}", "not_read");
    assert_call("read_file", "{'path':'./a'}", "ok");
    assert_call("edit_file", "{'path':'a','old_text':'1','new_text':'2'}", "ok");
    ck_assert_int_eq(utimensat(AT_FDCWD, "a", NULL, 0), 0);
    assert_call("edit_file", "{'path':'a','old_text':'2','new_text':'3'}", "ok");
    during_ask = save_as_user;
    assert_call("edit_file", "{'path':'a','old_text':'3','new_text':'4'}", "file_changed");
    assert_call("write_file", "{'path':'a','content':'4'}", "file_changed");
    assert_file("a", "3 saved");
}

static void swap_folder(void)
{
    ck_assert_int_eq(renameat2(AT_FDCWD, "dir", AT_FDCWD, "swap", RENAME_EXCHANGE), 0);
}

DSH_TEST(a_folder_swapped_during_the_prompt_is_not_written_through)
{
    boot();
    dsh_test_write("dir/a", "old");
    dsh_test_write("../outside/a", "old");
    dsh_test_write("other/a", "old");
    during_ask = swap_folder;
    for (const char *const *target = DSH_LIST("../outside", "other"); *target; target++) {
        ck_assert_int_eq(symlink(*target, "swap"), 0);
        assert_call("write_file", "{'path':'dir/a','content':'new'}",
                    **target == '.' ? "outside_space" : "file_changed");
        assert_file("dir/a", "old");
        swap_folder();
        unlink("swap");
    }
}

DSH_TEST(a_write_that_runs_out_of_room_loses_nothing)
{
    g_autofree char *content = g_strnfill(20000, 'x');
    g_autofree char *args = g_strdup_printf("{'path':'dir/a','content':'%s'}", content);
    struct rlimit usual;

    boot();
    dsh_test_write("dir/a", "old");
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){16000, usual.rlim_max});
    assert_call("write_file", args, "io");
    assert_file("dir/a", "old");
    ck_assert_int_eq(link("dir/a", "hard"), 0);
    assert_call("write_file", args, "io");
    assert_file("dir/a", "old");
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_call("list_dir", "{'path':'dir'}", "ok");
    ck_assert_str_eq(text, "a\n");
}

DSH_TEST(a_secret_does_not_survive_by_being_cut)
{
    boot();
    dsh_test_write("a", "<<\n" SECRET "\n>>\nnext\nlast\n");
    assert_call("read_file", "{'path':'a','offset':2,'limit':1}", "ok");
    assert_call("read_file", "{'path':'a','limit':2}", "ok");
    write_lines("long", (40 << 10) - 10, "x", "<<" SECRET ">>");
    assert_call("read_file", "{'path':'long'}", "ok");
    dsh_test_write("a", "<<\n\n\n\n\n" SECRET "\n>> x=1\n");
    assert_call("edit_file", "{'path':'a','old_text':'x = 1','new_text':'x=2'}", "no_match");
    dsh_assert_contains(text, "test]>> x=1");
    assert_call("edit_file", "{'path':'a','old_text':'x=1','new_text':'x=2'}", "ok");
    assert_file("a", "<<\n\n\n\n\n" SECRET "\n>> x=2\n");
}

DSH_TEST(a_secret_is_neither_overwritten_nor_uncovered)
{
    boot();
    dsh_test_write("a", "key=<<" SECRET ">>\n");
    assert_call("write_file", "{'path':'a','content':'key=<<[REDACTED:test]>>\\nx\\n'}",
                "redacted_text");
    assert_call("edit_file", "{'path':'a','old_text':'[REDACTED:test]','new_text':''}",
                "redacted_text");
    assert_call("edit_file", "{'path':'a','old_text':'key=<<','new_text':'key='}", "redacted_text");
    assert_call("edit_file", "{'path':'a','old_text':'<<hu','new_text':'<<'}", "no_match");
    assert_file("a", "key=<<" SECRET ">>\n");
    assert_call("write_file", "{'path':'doc','content':'It shows [REDACTED:rule].'}", "ok");
}
