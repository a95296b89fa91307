#include "kinds.h"
#include <dsh/process.h>
#include <dsh/sandbox.h>
#include <stdlib.h>
#include <unistd.h>

/* None may run a program from the repository or write into it. So clangd builds no index on disk,
 * and TypeScript's compiler is the user's own. */
static const char known_servers[] = DSH_JSON({
    "clangd": {"command": "clangd", "args": ["--background-index=false", "--log=error"],
        "languages": {"c": "c", "h": "c", "cc": "cpp", "cpp": "cpp", "cxx": "cpp", "hh": "cpp",
            "hpp": "cpp"},
        "markers": ["compile_commands.json", "build/compile_commands.json", "compile_flags.txt"],
        "caveat": "clangd searches only the files that were edited or asked about; grep finds the rest."},
    "gopls": {"command": "gopls", "languages": {"go": "go"}, "markers": ["go.mod", "go.work"],
        "options": {"diagnosticsDelay": "0s"}},
    "pyright": {"command": "pyright-langserver", "args": ["--stdio"],
        "languages": {"py": "python", "pyi": "python"},
        "markers": ["pyproject.toml", "pyrightconfig.json", "setup.py", "requirements.txt"]},
    "typescript": {"command": "typescript-language-server", "args": ["--stdio"],
        "languages": {"ts": "typescript", "mts": "typescript", "cts": "typescript",
            "tsx": "typescriptreact", "js": "javascript", "mjs": "javascript", "cjs": "javascript",
            "jsx": "javascriptreact"},
        "markers": ["tsconfig.json", "jsconfig.json"], "tsserver": true}
});

const char *kind_language(const cJSON *kind, const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot ? dsh_json_string(dsh_json_get(kind, "languages"), dot + 1, NULL) : NULL;
}

static bool is_marked(const cJSON *kind, const char *root)
{
    const cJSON *markers = dsh_json_get(kind, "markers");

    DSH_JSON_EACH(marker, markers) {
        g_autofree char *path = g_build_filename(root, marker->valuestring, NULL);

        if (access(path, F_OK) == 0)
            return true;
    }
    return !cJSON_GetArraySize(markers);
}

static int find_program(dsh_ctx *ctx, const char *command, const char *root, dsh_buf *path)
{
    const dsh_process_v1 *process = ctx->service(ctx, DSH_PROCESS_V1);

    if (!strchr(command, '/'))
        return process->find(process, command, root, path, NULL);
    g_autofree char *absolute = g_canonicalize_filename(command, ctx->layer_dir);

    dsh_buf_puts(path, absolute);
    return 0;
}

/* Left to itself, the server would run the tsserver in the repository's node_modules. */
static int pin_tsserver(dsh_ctx *ctx, cJSON *kind, const char *root)
{
    DSH_BUF(program);
    DSH_BUF(options);

    if (find_program(ctx, "tsserver", root, &program) < 0)
        return -1;
    g_autofree char *real = realpath(program.ptr, NULL);
    g_autofree char *script = real ? g_canonicalize_filename("../../lib/tsserver.js", real) : NULL;

    if (!script || access(script, R_OK) < 0)
        return -1;
    dsh_jsonf(&options,
              "{'disableAutomaticTypingAcquisition':true,"
              "'tsserver':{'path':%s,'useSyntaxServer':'never'}}",
              script);
    cJSON_AddItemToObject(kind, "options", dsh_json_tree(options.str));
    return 0;
}

static cJSON *set_up(dsh_ctx *ctx, const cJSON *entry, const char *root, const char *path)
{
    DSH_BUF(program);

    if ((path && !kind_language(entry, path)) || !is_marked(entry, root) ||
        find_program(ctx, dsh_json_string(entry, "command", ""), root, &program) < 0)
        return NULL;
    g_autoptr(cJSON) kind = cJSON_Duplicate(entry, true);

    cJSON_AddStringToObject(kind, "name", entry->string);
    cJSON_ReplaceItemInObjectCaseSensitive(kind, "command", cJSON_CreateString(program.ptr));
    if (dsh_json_bool(kind, "tsserver", false) && pin_tsserver(ctx, kind, root) < 0)
        return NULL;
    return g_steal_pointer(&kind);
}

bool kinds_can_run(const struct kinds *kinds)
{
    DSH_ACQUIRE(dsh_sandbox_v1, sandbox, kinds->ctx, DSH_SANDBOX_V1);

    return sandbox;
}

cJSON *kinds_find(const struct kinds *kinds, const char *root, const char *path)
{
    cJSON *kind;

    if (!kinds_can_run(kinds))
        return NULL;
    DSH_JSON_EACH(entry, kinds->named)
        if ((kind = set_up(kinds->ctx, entry, root, path)))
            return kind;
    g_autoptr(cJSON) known = kinds->detects ? dsh_json_tree(dsh_str_of(known_servers)) : NULL;

    DSH_JSON_EACH(entry, known)
        if (!dsh_json_get(kinds->named, entry->string) &&
            (kind = set_up(kinds->ctx, entry, root, path)))
            return kind;
    return NULL;
}
