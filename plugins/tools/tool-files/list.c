/* list_dir: the names in a folder. */
#include "files.h"
#include <dirent.h>
#include <fcntl.h>

enum {
    PAGE_ENTRIES = 1000,
    ENTRY_OVERHEAD = 2, /* a mark and a line break */
};

static int is_listed(const struct dirent *entry)
{
    return !dsh_same(entry->d_name, ".") && !dsh_same(entry->d_name, "..");
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static const char *type_of(int folder, const struct dirent *entry)
{
    unsigned type = entry->d_type;
    struct stat info;

    if (type == DT_UNKNOWN && fstatat(folder, entry->d_name, &info, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(info.st_mode);
    if (type == DT_REG)
        return "file";
    return type == DT_DIR ? "directory" : type == DT_LNK ? "symlink" : "other";
}

static int list_run(void *data, dsh_call *call, dsh_buf *value, dsh_error *err)
{
    const struct files *files = data;
    g_autofree char *path = files_path_argument(call);
    g_autofree struct dirent **entries = NULL;
    DSH_BUF(real);
    DSH_FD(folder) = files->spaces->open(files->spaces, call->session, call->root, path,
                                         O_RDONLY | O_DIRECTORY, DSH_ACCESS_READ, &real, err);
    size_t size = 0;

    if (folder < 0 || files_check_scope(call, real.ptr, err) < 0)
        return -1;
    int count = scandirat(folder, ".", &entries, is_listed, by_name);

    if (count < 0)
        return dsh_fail_errno(err, "cannot list '%s'", path);
    dsh_jsonf(value, "{'path':%s,'total':%d,'entries':[", dsh_call_shown_path(call, real.ptr),
              count);
    for (int i = 0; i < count; i++) {
        g_autofree struct dirent *entry = entries[i];

        size += strlen(entry->d_name) + ENTRY_OVERHEAD;
        if (i < PAGE_ENTRIES && size <= PAGE_BYTES)
            dsh_jsonf(value, "{'name':%s,'type':%s}", entry->d_name, type_of(folder, entry));
    }
    dsh_jsonf(value, "]}");
    return 0;
}

static void list_render(dsh_str value, dsh_buf *out)
{
    g_autoptr(cJSON) listing = dsh_json_tree(value);
    int64_t total = dsh_json_int(listing, "total", 0), shown = 0;

    DSH_JSON_EACH(entry, dsh_json_get(listing, "entries")) {
        const char *name = dsh_json_string(entry, "name", "");
        const char *type = dsh_json_string(entry, "type", "");

        /* One name must not read as two. */
        if (strpbrk(name, "\r\n"))
            dsh_json_quote(out, dsh_str_of(name));
        else
            dsh_buf_puts(out, name);
        dsh_buf_puts(out, dsh_same(type, "directory") ? "/\n"
                          : dsh_same(type, "symlink") ? "@\n"
                                                      : "\n");
        shown++;
    }
    if (!total)
        dsh_buf_puts(out, "[The folder is empty.]\n");
    if (shown < total)
        dsh_buf_printf(out, "[The first %ld of %ld entries. Search by name for the others.]\n",
                       shown, total);
}

static const char list_input[] =
    DSH_JSON({
    "type": "object",
    "properties": {"path": {"type": "string", "default": ".", "description": "The folder."}}
});

static const char list_output[] = DSH_JSON({
    "type": "object",
    "required": ["path", "total", "entries"],
    "properties": {
        "path": {"type": "string"},
        "total": {"type": "integer"},
        "entries": {"type": "array", "items": {"type": "object", "required": ["name", "type"],
            "properties": {
            "name": {"type": "string"},
            "type": {"enum": ["file", "directory", "symlink", "other"]}}}}
    }
});

const dsh_tool list_dir_tool = {
    .name = "list_dir",
    .description = "List a folder. / marks folders and @ links.",
    .input_schema = list_input,
    .output_schema = list_output,
    .risk = DSH_RISK_READ,
    .prepare = files_prepare_read,
    .run = list_run,
    .render = list_render,
};
