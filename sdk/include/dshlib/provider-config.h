/* The config keys that all providers share. A key that a preset can give has no `default`, which
 * would hide the preset's value. */
#ifndef DSHLIB_PROVIDER_CONFIG_H
#define DSHLIB_PROVIDER_CONFIG_H

#include <dsh/plugin.h>

/* clang-format off */
#define DSH_PRICE_RATES DSH_JSON(                                                                  \
    "input": {"type": "number", "minimum": 0},                                                     \
    "cached_input": {"type": "number", "minimum": 0},                                              \
    "cache_write": {"type": "number", "minimum": 0},                                               \
    "output": {"type": "number", "minimum": 0})

/* The members of the schema of one model's price, for a million tokens. */
#define DSH_PRICE_SCHEMA                                                                           \
    DSH_JSON("type": "object", "required": ["input", "output"]) ",\"properties\":{"                \
    DSH_PRICE_RATES ",\"long\":{" DSH_JSON("type": "object",                                       \
        "description": "The rates of a request with more than `above` input tokens.",              \
        "required": ["above", "input", "output"]) ",\"properties\":{"                              \
        DSH_JSON("above": {"type": "integer", "minimum": 1}) "," DSH_PRICE_RATES "}},"             \
    DSH_JSON("peak": {"type": "object", "required": ["factor", "utc_hours"],                       \
        "description": "A factor on the rates in those hours, from Monday to Friday.",             \
        "properties": {"factor": {"type": "number", "minimum": 0},                                 \
        "utc_hours": {"type": "array", "items": {"type": "integer", "minimum": 0,                  \
            "maximum": 23}}}}) "}"

#define DSH_PROVIDER_MODEL_KEYS DSH_JSON(                                                          \
    "context_window": {"type": "integer", "minimum": 1,                                            \
        "description": "The model's limit in tokens, output included. Else 128000."},              \
    "max_tokens": {"type": "integer", "minimum": 1,                                                \
        "description": "The limit on one reply. Else 8192."},                                      \
    "effort": {"type": "string", "minLength": 1, "maxLength": 15,                                  \
        "description": "The effort of a session that has chosen none."},                           \
    "efforts": {"type": "array", "items": {"type": "string"},                                      \
        "description": "The efforts that can be chosen, if not the protocol's usual ones."},       \
    "images": {"anyOf": [{"type": "boolean"}, {"type": "array", "items": {"type": "string"}}],     \
        "description": "Whether the models take images, or a list of those that do."})             \
    ",\"price\":{\"description\":\"In US dollars for a million tokens.\"," DSH_PRICE_SCHEMA "}"

#define DSH_PROVIDER_ROW_KEYS DSH_JSON(                                                            \
    "base_url": {"type": "string", "minLength": 1,                                                 \
        "description": "The URL that the protocol's path is added to. It may have a query."},      \
    "model": {"type": "string", "minLength": 1, "maxLength": 159,                                  \
        "description": "The model to use when only the row is named."},                            \
    "preset": {"type": "string", "pattern": "^[a-z0-9-]+$",                                        \
        "description": "The preset that gives each key which the row leaves out."},                \
    "models": {"type": "array", "items": {"type": "string"},                                       \
        "description": "Further models to list. Any other id can be used too."},                   \
    "key_ref": {"type": "string", "pattern": "^[A-Z_][A-Z0-9_]*$",                                 \
        "description": "The name of the key, never the key itself. Without it, none is sent."},    \
    "key_header": {"type": "string", "pattern": "^[A-Za-z0-9-]+$",                                 \
        "description": "The header that carries the key, in place of the protocol's own."},        \
    "headers": {"type": "object", "additionalProperties": {"type": "string"},                      \
        "description": "Further headers of each request. Put no key here."},                       \
    "allow_http": {"type": "boolean", "default": false,                                            \
        "description": "Allows plain http to another machine."},                                   \
    "extra_body": {"type": "object",                                                               \
        "description": "Further members of each request, such as temperature."},                   \
    "max_image_side": {"type": "integer", "minimum": 16,                                           \
        "description": "An image with a longer side, in pixels, is scaled down. Else 2000."},      \
    "max_image_bytes": {"type": "integer", "minimum": 4096,                                        \
        "description": "A larger image is scaled down. Else 3000000."},                            \
    "max_images": {"type": "integer", "minimum": 1,                                                \
        "description": "The most images in a request. The oldest are left out. Else 20."},         \
    "max_total_image_bytes": {"type": "integer", "minimum": 4096,                                  \
        "description": "The same for their bytes together. Else 9000000."},                        \
    "first_token_timeout_ms": {"type": "integer", "minimum": 1, "default": 600000,                 \
        "description": "How long a reply may take to begin."},                                     \
    "idle_timeout_ms": {"type": "integer", "minimum": 1, "default": 300000,                        \
        "description": "How long a reply may then be silent. Keep-alive lines count as silence."})

/* A provider's whole schema. `thinking` is that key's schema, and `own_keys` has any others. */
#define DSH_PROVIDER_SCHEMA(thinking, own_keys)                                                    \
    "{" DSH_JSON("type": "object", "required": ["base_url", "model"]) ",\"properties\":{"          \
    DSH_PROVIDER_ROW_KEYS "," DSH_PROVIDER_MODEL_KEYS ",\"thinking\":" thinking "," own_keys       \
    ",\"served\":{" DSH_JSON("type": "object", "description":                                      \
        "By model id: what the server told `model add`. Every other key of the row wins.")         \
    ",\"additionalProperties\":{\"type\":\"object\",\"properties\":{"                              \
    DSH_PROVIDER_MODEL_KEYS "}}}"                                                                  \
    ",\"per_model\":{" DSH_JSON("type": "object", "description":                                   \
        "By model id: its own window, limit, efforts, images, price and thinking.")                \
    ",\"additionalProperties\":{\"type\":\"object\",\"properties\":{"                              \
    DSH_PROVIDER_MODEL_KEYS ",\"thinking\":" thinking "}}}}}"
/* clang-format on */

#endif
