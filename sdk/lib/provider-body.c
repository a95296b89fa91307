/* The parts of a request around its history. All that can change between two steps comes after
 * the messages, so a request starts with the bytes of the one before. */
#include "provider-private.h"

#define IMAGE_LOST "[An image was attached here, but it cannot be read.]"
#define IMAGE_LEFT_OUT "[An image was attached here. It is left out to keep the request small.]"
#define IMAGE_REFUSED "[An image was attached here, but the server did not accept it.]"

enum {
    DEFAULT_IMAGE_SIDE = 2000,
    DEFAULT_IMAGE_BYTES = 3000000,
    DEFAULT_IMAGES = 20,
    DEFAULT_TOTAL_IMAGE_BYTES = 9000000,
};

struct builder {
    struct body *body;
    const dsh_provider *provider;
    const dsh_llm_request *request;
    dsh_image_limits limits;
    int64_t images_left, bytes_left;
};

/* Takes the bytes up to the next marked span off `rest`, and the span with both of its marks. */
static bool next_span(dsh_str *rest, char mark, dsh_str *before, dsh_str *span)
{
    const char *end = rest->ptr + rest->len;
    const char *open = rest->len ? memchr(rest->ptr, mark, rest->len) : NULL;
    const char *close = open ? memchr(open + 1, mark, (size_t)(end - open - 1)) : NULL;

    if (!close)
        return false;
    *before = (dsh_str){rest->ptr, (size_t)(open - rest->ptr)};
    *span = (dsh_str){open, (size_t)(close + 1 - open)};
    *rest = (dsh_str){close + 1, (size_t)(end - close - 1)};
    return true;
}

/* What one session could not send says nothing of another. */
static guint span_hash(const dsh_llm_request *request, dsh_str span)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(span.ptr, span.len);

    return g_bytes_hash(bytes) ^ g_str_hash(request->session ? request->session->id : "");
}

static bool was_refused(const dsh_provider *provider, guint hash)
{
    DSH_LOCK((pthread_mutex_t *)&provider->lock);

    return g_hash_table_contains(provider->refused, GUINT_TO_POINTER(hash));
}

static bool any_refused(const dsh_provider *provider)
{
    DSH_LOCK((pthread_mutex_t *)&provider->lock);

    return g_hash_table_size(provider->refused) > 0;
}

bool provider_drop_opaque(dsh_provider *provider, const dsh_llm_request *request)
{
    DSH_LOCK(&provider->lock);
    bool any = false;

    for (dsh_str rest = request->messages, before, span;
         next_span(&rest, OPTIONAL_MARK, &before, &span);)
        any |= g_hash_table_add(provider->refused, GUINT_TO_POINTER(span_hash(request, span)));
    return any;
}

bool provider_drop_images(dsh_provider *provider, const struct body *body, guint keep)
{
    DSH_LOCK(&provider->lock);

    for (guint i = keep; i < body->images->len; i++)
        g_hash_table_add(provider->refused,
                         GUINT_TO_POINTER(g_array_index(body->images, guint, i)));
    return keep < body->images->len;
}

static dsh_str own(struct body *body, dsh_buf *buf)
{
    dsh_str bytes = buf->str;

    g_ptr_array_add(body->owned, buf->ptr);
    *buf = (dsh_buf){0};
    return bytes;
}

/* Returns the text that stands for the image, or NULL after writing the image itself. */
static const char *write_image(struct builder *builder, dsh_str span, dsh_buf *part, dsh_error *err)
{
    DSH_ACQUIRE(dsh_images_v1, images, builder->provider->ctx, DSH_IMAGES_V1);
    g_autofree char *id = dsh_json_unquote((dsh_str){span.ptr + 1, span.len - 2});
    guint hash = span_hash(builder->request, span);
    DSH_BUF(bytes);

    if (was_refused(builder->provider, hash))
        return IMAGE_REFUSED;
    if (builder->images_left <= 0 || builder->bytes_left <= 0)
        return IMAGE_LEFT_OUT;
    if (!images) {
        dsh_error_set(err, DSH_E_CONFIG, "the row 'attachments' is not running");
        return IMAGE_LOST;
    }
    const char *type =
        images->fit(images, id ?: "", &builder->limits, builder->request->cancel, &bytes, err);

    if (!type)
        return IMAGE_LOST;
    builder->images_left--;
    builder->bytes_left -= (int64_t)bytes.len;
    if (builder->bytes_left < 0)
        return IMAGE_LEFT_OUT;
    g_autofree char *base64 = g_base64_encode((const guchar *)bytes.ptr, bytes.len);

    builder->provider->protocol->write_image(part, type, base64);
    g_array_append_val(builder->body->images, hash);
    return NULL;
}

/* The user is told only of an image that the model has not had the chance to see. */
static dsh_str resolve_image(struct builder *builder, dsh_str span)
{
    const dsh_llm_request *request = builder->request;
    size_t after = (size_t)(request->messages.ptr + request->messages.len - span.ptr);
    dsh_error cause = {.message = "the request cannot carry it"};
    dsh_buf part = {0};
    const char *stand_in = write_image(builder, span, &part, &cause);

    if (stand_in)
        provider_write_text_part(builder->provider, &part, stand_in);
    if (stand_in && request->session && !memchr(span.ptr, ITEM_MARK, after))
        dsh_session_notice(request->session, "warning", "The model does not get an image: %s",
                           cause.message);
    return own(builder->body, &part);
}

static void add_without_refused(const struct builder *builder, dsh_str rest)
{
    GArray *pieces = builder->body->pieces;
    bool filters = any_refused(builder->provider);

    for (dsh_str before, span; filters && next_span(&rest, OPTIONAL_MARK, &before, &span);) {
        if (!was_refused(builder->provider, span_hash(builder->request, span)))
            before.len += span.len;
        g_array_append_val(pieces, before);
    }
    g_array_append_val(pieces, rest);
}

/* The newest images are the ones that get the room. */
static void add_history(struct builder *builder, dsh_str rest)
{
    GArray *pieces = builder->body->pieces;

    for (dsh_str before, span; next_span(&rest, IMAGE_MARK, &before, &span);) {
        add_without_refused(builder, before);
        g_array_append_val(pieces, span);
    }
    add_without_refused(builder, rest);
    for (guint i = pieces->len; i-- > 0;) {
        dsh_str *piece = &g_array_index(pieces, dsh_str, i);

        if (piece->len && *piece->ptr == IMAGE_MARK)
            *piece = resolve_image(builder, *piece);
    }
}

static void write_tools(const dsh_protocol *protocol, dsh_buf *out, dsh_str tools)
{
    dsh_json_walk walk = {.rest = tools};

    if (!dsh_json_next(&walk))
        return;
    dsh_jsonf(out, "'tools':[");
    do
        protocol->write_tool(out, walk.value);
    while (dsh_json_next(&walk));
    dsh_jsonf(out, "]");
}

/* A member of extra_body wins over one of the protocol's options. */
static void write_tail(const dsh_provider *provider, const dsh_llm_request *request, dsh_buf *out)
{
    const cJSON *extra = dsh_provider_get(provider, request->model->id, "extra_body");
    DSH_BUF(options);

    dsh_jsonf(&options, "{");
    provider->protocol->write_options(provider, request, &options);
    dsh_jsonf(&options, "}");
    dsh_jsonf(out, "],'stream':true");
    for (dsh_json_walk option = {.rest = options.str}; dsh_json_next(&option);) {
        g_autofree char *key = g_strndup(option.key.ptr, option.key.len);

        if (!dsh_json_get(extra, key))
            dsh_jsonf(out, "%s:%p", key, &option.value);
    }
    DSH_JSON_EACH(member, extra)
        dsh_json_put(out, member->string, member);
    write_tools(provider->protocol, out, request->tools);
    dsh_jsonf(out, "}");
}

static struct builder builder_of(struct body *body, const dsh_provider *provider,
                                 const dsh_llm_request *request)
{
    const char *id = request->model->id;
    int64_t total =
        dsh_provider_int(provider, id, "max_total_image_bytes", DEFAULT_TOTAL_IMAGE_BYTES);
    int64_t each = dsh_provider_int(provider, id, "max_image_bytes", DEFAULT_IMAGE_BYTES);

    return (struct builder){
        .body = body,
        .provider = provider,
        .request = request,
        .limits = {dsh_provider_int(provider, id, "max_image_side", DEFAULT_IMAGE_SIDE),
                   MIN(each, total)},
        .images_left = dsh_provider_int(provider, id, "max_images", DEFAULT_IMAGES),
        .bytes_left = total,
    };
}

void provider_body_init(struct body *body, const dsh_provider *provider,
                        const dsh_llm_request *request)
{
    struct builder builder = builder_of(body, provider, request);
    dsh_str history = request->messages;
    dsh_buf head = {0}, tail = {0};

    *body = (struct body){
        .pieces = g_array_new(false, false, sizeof(dsh_str)),
        .owned = g_ptr_array_new_with_free_func(free),
        .images = g_array_new(false, false, sizeof(guint)),
    };
    dsh_jsonf(&head, "{'model':%s", request->model->id);
    provider->protocol->write_head(provider, request, &head);
    write_tail(provider, request, &tail);
    if (history.len && head.ptr[head.len - 1] == '[')
        history = (dsh_str){history.ptr + strlen(","), history.len - strlen(",")};
    dsh_str ends[] = {own(body, &head), own(body, &tail)};

    g_array_append_val(body->pieces, ends[0]);
    add_history(&builder, history);
    g_array_append_val(body->pieces, ends[1]);
}

void provider_body_clear(struct body *body)
{
    g_array_unref(body->pieces);
    g_ptr_array_unref(body->owned);
    g_array_unref(body->images);
}
