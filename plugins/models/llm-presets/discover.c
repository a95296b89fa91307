/* Asks a server for its models, and for the window that it really gives them. That is often far
 * less than a model was trained for, and some servers cut a longer request without a word. */
#include "presets.h"

enum {
    ASK_TIMEOUT_MS = 10000,
    LOAD_TIMEOUT_MS = 180000,
    MAX_ANSWER_BYTES = 32 << 20,
};

/* A GET, or a POST that names `model`. A server's own API is beside /v1, and `beside` says so. */
static cJSON *ask(const struct server *server, const char *path, bool beside, const char *model,
                  dsh_error *err)
{
    const dsh_http_v1 *http = server->ctx->service(server->ctx, DSH_HTTP_V1);
    const char *query = strchrnul(server->base_url, '?');
    g_autofree char *base = g_strndup(server->base_url, (size_t)(query - server->base_url));
    DSH_RESPONSE(response);
    DSH_SECRET(key);
    DSH_BUF(body);

    if (beside && g_str_has_suffix(base, "/v1"))
        base[strlen(base) - strlen("/v1")] = '\0';
    if (model)
        dsh_jsonf(&body, "{'model':%s,'stream':false}", model);
    if (server->key_ref && dsh_http_bearer(server->ctx->service(server->ctx, DSH_CREDENTIALS_V1),
                                           server->key_ref, &key, err) < 0)
        return NULL;
    g_autofree char *url = g_strconcat(base, path, query, NULL);
    const dsh_http_request request = {
        .method = model ? "POST" : "GET",
        .url = url,
        .headers = DSH_LIST("Content-Type: application/json", key.len ? key.ptr : NULL),
        .body = &body.str,
        .body_pieces = model != NULL,
        .timeout_ms = model ? LOAD_TIMEOUT_MS : ASK_TIMEOUT_MS,
        .max_bytes = MAX_ANSWER_BYTES,
        .cancel = server->call->cancel,
    };

    if (http->send(http, &request, &response, err) < 0)
        return NULL;
    cJSON *answer = response.status == 200 ? dsh_json_parse_prose(response.body.str, NULL) : NULL;

    if (!answer)
        dsh_error_set(err, "bad_response", "%s%s answered with HTTP %d, and no list of models",
                      base, path, response.status);
    return answer;
}

static void set_window(cJSON *model, int64_t window)
{
    if (!model || window <= 0)
        return;
    cJSON_DeleteItemFromObjectCaseSensitive(model, "context_window");
    cJSON_AddNumberToObject(model, "context_window", (double)window);
}

static void set_images(cJSON *model, bool takes_images)
{
    if (model && takes_images && !dsh_json_get(model, "images"))
        cJSON_AddTrueToObject(model, "images");
}

/* OpenRouter gives dollars for one token, as strings, and a negative price for one that varies. */
static void set_price(cJSON *model, const cJSON *pricing)
{
    static const char *const names[][2] = {{"prompt", "input"},
                                           {"input_cache_read", "cached_input"},
                                           {"input_cache_write", "cache_write"},
                                           {"completion", "output"}};
    g_autoptr(cJSON) price = cJSON_CreateObject();

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *million =
            g_strconcat(dsh_json_string(pricing, names[i][0], "-1"), "e6", NULL);
        char *end;
        double rate = g_ascii_strtod(million, &end);

        if (rate >= 0 && !*end)
            cJSON_AddNumberToObject(price, names[i][1], rate);
    }
    if (dsh_json_get(price, "input") && dsh_json_get(price, "output"))
        cJSON_AddItemToObject(model, "price", g_steal_pointer(&price));
}

/* Only members that say what the server gives, and none that says what the model could take. */
static void add_listed(cJSON *models, const cJSON *listing)
{
    DSH_JSON_EACH(item, dsh_json_get(listing, "data")) {
        const char *id = dsh_json_string(item, "id", "");

        if (!*id || strcasestr(id, "embed"))
            continue;
        cJSON *model = dsh_json_get(models, id) ?: cJSON_AddObjectToObject(models, id);

        set_window(model, dsh_json_int(dsh_json_get(item, "meta"), "n_ctx", 0));
        for (const char *const *key =
                 DSH_LIST("context_length", "max_model_len", "loaded_context_length");
             *key; key++)
            set_window(model, dsh_json_int(item, *key, 0));
        set_images(model, dsh_same(dsh_json_string(item, "type", NULL), "vlm") ||
                              dsh_json_has_string(dsh_json_get(dsh_json_get(item, "architecture"),
                                                               "input_modalities"),
                                                  "image"));
        if (!dsh_json_get(model, "price"))
            set_price(model, dsh_json_get(item, "pricing"));
    }
}

static void ask_llama_cpp(const struct server *server, cJSON *model)
{
    g_autoptr(cJSON) props = ask(server, "/props", true, NULL, NULL);

    set_window(model, dsh_json_int(dsh_json_get(props, "default_generation_settings"), "n_ctx", 0));
    set_images(model, dsh_json_bool(dsh_json_get(props, "modalities"), "vision", false));
}

static void ask_ollama_running(const struct server *server, cJSON *models)
{
    g_autoptr(cJSON) running = ask(server, "/api/ps", true, NULL, NULL);

    DSH_JSON_EACH(item, dsh_json_get(running, "models"))
        set_window(dsh_json_get(models, dsh_json_string(item, "name", "")),
                   dsh_json_int(item, "context_length", 0));
}

/* Unless the model's own file sets a window, Ollama chooses one only as it loads the model. */
static void ask_ollama(const struct server *server, cJSON *models, cJSON *model)
{
    g_autoptr(cJSON) shown = ask(server, "/api/show", true, model->string, NULL);
    const char *set = strstr(dsh_json_string(shown, "parameters", ""), "num_ctx");

    set_images(model, dsh_json_has_string(dsh_json_get(shown, "capabilities"), "vision"));
    if (set && !dsh_json_get(model, "context_window"))
        set_window(model, g_ascii_strtoll(set + strlen("num_ctx"), NULL, 10));
    if (dsh_json_get(model, "context_window"))
        return;
    dsh_invocation_progress(server->call, "Loading %s, to learn its window…", model->string);
    cJSON_Delete(ask(server, "/api/generate", true, model->string, NULL));
    ask_ollama_running(server, models);
}

/* Without a wish, a model that is loaded, which is one whose window is known. */
static cJSON *choose(cJSON *models, const char *wanted)
{
    g_autofree char *tagged = g_strconcat(wanted ?: "", ":latest", NULL);

    if (wanted)
        return dsh_json_get(models, wanted) ?: dsh_json_get(models, tagged);
    DSH_JSON_EACH(model, models)
        if (dsh_json_get(model, "context_window"))
            return (cJSON *)model;
    return models->child;
}

static int fail_unlisted(const cJSON *models, const char *wanted, dsh_error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    DSH_BUF(hint);

    if (!models->child)
        return dsh_fail(err, DSH_E_USAGE, "the server has no model; download or load one first");
    DSH_JSON_EACH(model, models)
        g_ptr_array_add(names, model->string);
    dsh_text_suggest(&hint, wanted, (const char *const *)names->pdata, names->len);
    return dsh_fail(err, DSH_E_USAGE, "the server has no model '%s'%s", wanted, hint.ptr);
}

int discover_models(const struct server *server, const char *wanted, cJSON *models, dsh_error *err)
{
    bool is_llama_cpp = dsh_same(server->kind, "llama-cpp");
    g_autoptr(cJSON) listing = ask(server, "/models", false, NULL, err);
    g_autoptr(cJSON) states = listing && dsh_same(server->kind, "lm-studio")
                                  ? ask(server, "/api/v0/models", true, NULL, NULL)
                                  : NULL;

    if (!listing)
        return -1;
    add_listed(models, listing);
    add_listed(models, states);
    if (dsh_same(server->kind, "ollama"))
        ask_ollama_running(server, models);
    /* With one model, llama.cpp takes any name for it. */
    cJSON *model = choose(models, is_llama_cpp && cJSON_GetArraySize(models) == 1 ? NULL : wanted);

    if (!model)
        return fail_unlisted(models, wanted, err);
    if (is_llama_cpp)
        ask_llama_cpp(server, model);
    if (dsh_same(server->kind, "ollama"))
        ask_ollama(server, models, model);
    cJSON_InsertItemInArray(models, 0, cJSON_DetachItemViaPointer(models, model));
    return dsh_cancel_check(server->call->cancel, err);
}
