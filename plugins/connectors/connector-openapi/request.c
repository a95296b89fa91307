#include "request.h"
#include "value.h"

#define fail(op, ...) dsh_op_fail(op, "invalid_arguments", __VA_ARGS__)

static bool is_absent(dsh_str value)
{
    return !value.len || dsh_str_is(value, "null");
}

static const char *escape(dsh_op *op, const char *text)
{
    return dsh_op_own(op, g_uri_escape_string(text, NULL, false), g_free);
}

/* A value as text, or a list's items with the delimiter between them. NULL if it fails. */
static const char *join(dsh_op *op, const struct parameter *parameter, dsh_str value)
{
    const char *single = dsh_op_own(op, value_text(value), g_free);
    bool escapes = parameter->place != IN_HEADER;
    dsh_buf *joined = dsh_op_buf(op);

    if (single)
        return escapes ? escape(op, single) : single;
    if (is_absent(value) || *value.ptr != '[' || !parameter->delimiter)
        return dsh_op_fail_null(op, "invalid_arguments",
                                "'%s' must be text, a number or a list of those",
                                parameter->argument);
    const char *delimiter = (char[]){parameter->delimiter, '\0'}, *between = "";

    for (dsh_json_walk walk = {.rest = value}; dsh_json_next(&walk);) {
        const char *item = dsh_op_own(op, value_text(walk.value), g_free);

        /* Servers split a list after they decode it, so no escape would keep such an item whole. */
        if (!item || strstr(item, delimiter))
            return dsh_op_fail_null(op, "invalid_arguments",
                                    "each item of '%s' must be text or a number, without '%s'",
                                    parameter->argument, delimiter);
        dsh_buf_printf(joined, "%s%s", between, escapes ? escape(op, item) : item);
        between = *delimiter == ',' ? delimiter : escape(op, delimiter);
    }
    return joined->ptr;
}

/* Appends name=value pairs: one for each item of a list, and name[key] for an object's members. */
static int write_pairs(dsh_op *op, const char *name, dsh_str value, dsh_buf *form)
{
    const char *text = dsh_op_own(op, value_text(value), g_free);
    size_t index = 0;

    if (text)
        dsh_buf_printf(form, "%s%s=%s", form->len ? "&" : "", escape(op, name), escape(op, text));
    if (text || is_absent(value))
        return 0;
    for (dsh_json_walk walk = {.rest = value}; dsh_json_next(&walk); index++) {
        const char *inner = name;

        if (walk.container == '{') {
            const char *key = dsh_op_own(
                op, dsh_json_unquote((dsh_str){walk.key.ptr - 1, walk.key.len + 2}), g_free);

            if (!*key || strpbrk(key, "[]"))
                return fail(
                    op,
                    "a key that is sent in a query or a form cannot be empty or hold a bracket");
            inner = *name ? dsh_op_printf(op, "%s[%s]", name, key) : key;
        } else if (strchr("{[", *walk.value.ptr)) {
            inner = dsh_op_printf(op, "%s[%zu]", name, index);
        }
        if (write_pairs(op, inner, walk.value, form) < 0)
            return -1;
    }
    return 0;
}

/* A server or a proxy may decode %2F before it resolves the dots. */
static bool has_dot_segment(dsh_op *op, const char *path)
{
    char *decoded = dsh_op_own(op, g_uri_unescape_string(path, NULL), g_free);
    g_auto(GStrv) segments = g_strsplit_set(decoded ?: path, "/\\;", -1);

    return g_strv_contains((const char *const *)segments, ".") ||
           g_strv_contains((const char *const *)segments, "..");
}

static int write_path(dsh_op *op, const struct operation *operation, dsh_str args, dsh_buf *target)
{
    const char *rest = operation->path;

    for (dsh_str before, name; template_next(&rest, &before, &name);) {
        dsh_buf_add(target, before);
        DSH_EACH(parameter, operation->parameters) {
            if (parameter->place != IN_PATH || !dsh_str_is(name, parameter->name))
                continue;
            const char *text = join(op, parameter, dsh_json_member(args, parameter->argument));

            if (!text)
                return -1;
            if (!*text)
                return fail(op, "'%s' cannot be empty", parameter->argument);
            dsh_buf_puts(target, text);
        }
    }
    dsh_buf_puts(target, rest);
    return has_dot_segment(op, target->ptr)
               ? fail(op, "'.' and '..' cannot be part of a URL's path")
               : 0;
}

static int write_parameter(dsh_op *op, const struct parameter *parameter, dsh_str value,
                           dsh_buf *query, dsh_names *headers)
{
    if (parameter->place == IN_PATH || is_absent(value))
        return 0;
    if (!parameter->delimiter)
        return write_pairs(op, parameter->name, value, query);
    const char *text = join(op, parameter, value);

    if (!text)
        return -1;
    if (parameter->place == IN_QUERY)
        dsh_buf_printf(query, "%s%s=%s", query->len ? "&" : "", escape(op, parameter->name), text);
    else if (strpbrk(text, "\r\n"))
        return fail(op, "'%s' is a header, and cannot hold a line break", parameter->argument);
    else
        dsh_names_add(headers, dsh_op_printf(op, "%s: %s", parameter->name, text));
    return 0;
}

static int write_body(dsh_op *op, const struct operation *operation, dsh_str value, dsh_buf *body)
{
    if (!operation->body_is_form) {
        dsh_json_compact(body, value);
        return 0;
    }
    return *value.ptr == '{' ? write_pairs(op, "", value, body)
                             : fail(op, "'" BODY_ARGUMENT "' must be an object");
}

int request_build(dsh_op *op, const struct operation *operation, dsh_str args,
                  dsh_api_call *request)
{
    dsh_buf *target = dsh_op_buf(op), *query = dsh_op_buf(op), *body = dsh_op_buf(op);
    dsh_str given_body = dsh_json_member(args, BODY_ARGUMENT);
    dsh_names *headers = dsh_op_names(op);

    if (write_path(op, operation, args, target) < 0)
        return -1;
    DSH_EACH(parameter, operation->parameters)
        if (write_parameter(op, parameter, dsh_json_member(args, parameter->argument), query,
                            headers) < 0)
            return -1;
    if (query->len)
        dsh_buf_printf(target, "?%s", query->ptr);
    if (operation->body_type && given_body.len) {
        if (write_body(op, operation, given_body, body) < 0)
            return -1;
        dsh_names_add(headers, dsh_op_printf(op, "Content-Type: %s", operation->body_type));
    }
    if (operation->accept)
        dsh_names_add(headers, dsh_op_printf(op, "Accept: %s", operation->accept));
    dsh_names_add(headers, NULL);
    *request = (dsh_api_call){
        .method = operation->method,
        .target = target->ptr,
        .headers = headers->items,
        .body = body->str,
        .reads = operation->tool.risk == DSH_RISK_READ,
        .takes_text = operation->accept && !strstr(operation->accept, "json"),
        .cancel = op->cancel,
    };
    return 0;
}
