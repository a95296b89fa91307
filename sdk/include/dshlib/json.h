/* JSON: a strict gate in front of cJSON, slices of checked text, and a writer.
 *
 * cJSON alone truncates at \u0000, reads the first of two equal keys and reprints numbers
 * inexactly. So text is checked before it is parsed, and is passed on as slices,
 * never reprinted. */
#ifndef DSHLIB_JSON_H
#define DSHLIB_JSON_H

#include <cjson/cJSON.h>
#include <dshlib/json-check-args.h>
#include <dshlib/text.h>

#define DSH_JSON_MAX_DEPTH 64

/* Accepts one RFC 8259 value in valid UTF-8, without duplicate keys, \u0000, lone surrogates or
 * deep nesting. The message starts with the line number, as "LINE: ". Code: invalid_json. */
int dsh_json_check(dsh_str text, dsh_error *err);
/* The same, and in the same pass it visits each member of the outermost object that has passed. The
 * key is as it is written, without its quotes. */
typedef void dsh_json_member_visit(void *data, dsh_str key, dsh_str value);
int dsh_json_check_members(dsh_str text, dsh_json_member_visit *visit, void *data, dsh_error *err);

/* The gate, then cJSON. Declare the result g_autoptr(cJSON). */
cJSON *dsh_json_parse(dsh_str text, dsh_error *err);
/* For prose from another program: bad UTF-8, \u0000 and lone surrogates become U+FFFD first. */
cJSON *dsh_json_parse_prose(dsh_str text, dsh_error *err);
/* For text that has been checked or that we wrote. NULL if it is empty. */
cJSON *dsh_json_tree(dsh_str text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

#pragma GCC poison cJSON_Parse cJSON_GetObjectItem cJSON_HasObjectItem cJSON_GetErrorPtr
#pragma GCC poison cJSON_InitHooks cJSON_DetachItemFromObject cJSON_DeleteItemFromObject
#pragma GCC poison cJSON_ReplaceItemInObject

/* Members of a tree. `object` may be NULL; a missing member, or one of another type, gives NULL or
 * the fallback. */
cJSON *dsh_json_get(const cJSON *object, const char *key);
const char *dsh_json_string(const cJSON *object, const char *key, const char *fallback);
int64_t dsh_json_int(const cJSON *object, const char *key, int64_t fallback);
bool dsh_json_bool(const cJSON *object, const char *key, bool fallback);
bool dsh_json_has_string(const cJSON *array, const char *item);

/* Loops over a tree's array or object, which may be NULL. */
#define DSH_JSON_EACH(item, parent)                                       \
    for (const cJSON *item##_parent = (parent),                           \
                     *item = item##_parent ? item##_parent->child : NULL; \
         item; item = item->next)

/* A walk over the members or items of checked text. Start it as {.rest = text}. */
typedef struct dsh_json_walk {
    dsh_str rest;
    dsh_str key;   /* as written, without its quotes; empty in an array */
    dsh_str value; /* as written */
    char container;
} dsh_json_walk;

bool dsh_json_next(dsh_json_walk *walk);
/* The text of one member of a checked object; empty if there is none. */
dsh_str dsh_json_member(dsh_str object, const char *key);
/* The value of a string's text, to be freed with g_free; NULL if it is not a string. */
char *dsh_json_unquote(dsh_str value);
/* A member of a checked object that counts something; 0 if it is missing or negative. */
int64_t dsh_json_count(dsh_str object, const char *key);
/* Gets a decoded string, and the key of the member whose value it is, or nothing. Returns 1 after
 * appending a replacement to `changed`, else 0, or fails. */
typedef int dsh_json_string_visit(void *data, dsh_str key, dsh_str text, dsh_buf *changed,
                                  dsh_error *err);
/* Visits each key and string in checked text. If any is replaced, it returns 1 and appends the new
 * text to `rewritten`; all other bytes stay as they are. */
int dsh_json_map_strings(dsh_str json, dsh_json_string_visit *visit, void *data, dsh_buf *rewritten,
                         dsh_error *err);
/* The line, in checked text, of the value at a JSON pointer, or of its nearest parent. */
int dsh_json_line_of(dsh_str text, const char *pointer);

/* Appends JSON from a template in which ' stands for ". A comma is put first if `out` needs one,
 * so a loop can add items to an open array. The conversions are:
 *   %s, %.*s      a string, quoted and repaired to valid UTF-8; NULL gives null
 *   %d %u %.2f %g and their like: a number, without flags or width; null if it is not finite
 *   %i            true or false
 *   %p            a `const dsh_str *` that holds JSON, as it is; empty or NULL gives null
 *   %c %x %o      a string
 * Between quotes, as in 'id-%05d', a conversion adds to that string. A cJSON value is no argument:
 * write it with dsh_json_put or dsh_json_print. */
void dsh_jsonf(dsh_buf *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define dsh_jsonf(out, ...) (DSH_JSON_CHECK_ARGS(__VA_ARGS__), dsh_jsonf(out, __VA_ARGS__))
void dsh_jsonv(dsh_buf *out, const char *format, va_list args) G_GNUC_PRINTF(2, 0);
/* Appends one string, and never a comma. */
void dsh_json_quote(dsh_buf *out, dsh_str text);
/* Appends one member of an open object: null if `tree` is NULL. */
void dsh_json_put(dsh_buf *out, const char *key, const cJSON *tree);
/* Appends a tree, or a NULL-ended list of strings, with a comma first if one is needed. */
void dsh_json_print(dsh_buf *out, const cJSON *tree);
void dsh_json_list(dsh_buf *out, const char *const *items);
/* Appends checked text without its white space, or indented for people to edit. */
void dsh_json_compact(dsh_buf *out, dsh_str text);
void dsh_json_pretty(dsh_buf *out, dsh_str text);
/* Appends a checked object (empty counts as {}) with one member set, or dropped if `value` is
 * empty. */
void dsh_json_with(dsh_buf *out, dsh_str object, const char *key, dsh_str value);

#endif
