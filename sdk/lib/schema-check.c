/* Checks a value against a schema. */
#include <dshlib/schema.h>
#include <float.h>

enum {
    MAX_REFERENCES = 4 * DSH_JSON_MAX_DEPTH /* followed on the way to one value */
};

/* The way from the root to a value, kept on the stack and spelled out only for a fault. */
struct place {
    const struct place *parent;
    const char *key; /* NULL in an array */
    int index;
};

struct check {
    unsigned flags;
    dsh_buf *where;
    dsh_error *err;
    const cJSON *root;
    int references;
};

static int check_value(const struct check *check, const cJSON *schema, const cJSON *value,
                       const struct place *place);

static void place_write(const struct place *place, dsh_buf *name, dsh_buf *pointer)
{
    if (!place)
        return;
    place_write(place->parent, name, pointer);
    if (!place->key) {
        dsh_buf_printf(name, "[%d]", place->index);
        dsh_buf_printf(pointer, "/%d", place->index);
        return;
    }
    g_autoptr(GString) escaped = g_string_new(place->key);

    g_string_replace(escaped, "~", "~0", 0);
    g_string_replace(escaped, "/", "~1", 0);
    dsh_buf_printf(name, "%s%s", name->len ? "." : "", place->key);
    dsh_buf_printf(pointer, "/%s", escaped->str);
}

G_GNUC_PRINTF(3, 4)
static int fault(const struct check *check, const struct place *place, const char *format, ...)
{
    DSH_BUF(name);
    DSH_BUF(pointer);
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    place_write(place, &name, check->where ? check->where : &pointer);
    if (!place)
        return dsh_fail(check->err, "invalid_value", "the value %s", text);
    return dsh_fail(check->err, "invalid_value", "'%s' %s", name.ptr, text);
}

static const char *type_name(const cJSON *value)
{
    if (cJSON_IsNumber(value)) {
        double number = value->valuedouble;
        bool whole = ABS(number) >= 0x1p53 || (double)(int64_t)number == number;

        return whole && ABS(number) <= DBL_MAX ? "integer" : "number";
    }
    if (cJSON_IsString(value))
        return "string";
    if (cJSON_IsBool(value))
        return "boolean";
    if (cJSON_IsArray(value))
        return "array";
    return cJSON_IsObject(value) ? "object" : "null";
}

static bool has_type(const cJSON *value, const cJSON *type)
{
    DSH_JSON_EACH(choice, type)
        if (has_type(value, choice))
            return true;
    return dsh_same(type->valuestring, type_name(value)) ||
           (cJSON_IsNumber(value) && dsh_same(type->valuestring, "number"));
}

static int check_type(const struct check *check, const cJSON *type, const cJSON *value,
                      const struct place *place)
{
    DSH_BUF(wanted);

    if (!type || has_type(value, type))
        return 0;
    dsh_buf_puts(&wanted, type->valuestring);
    DSH_JSON_EACH(choice, type)
        dsh_buf_printf(&wanted, "%s%s", wanted.len ? " or " : "", choice->valuestring ?: "?");
    return fault(check, place, "must be of type %s, not %s", wanted.ptr, type_name(value));
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(const cJSON *const *)a)->string, (*(const cJSON *const *)b)->string);
}

/* Text that is the same just for equal values. cJSON_Compare will not do: it takes neighbouring
 * large integers for equal, and its time doubles with each level of nested objects. */
static void write_identity(dsh_buf *out, const cJSON *value)
{
    if (cJSON_IsNumber(value)) {
        /* Adding zero turns -0 into 0. */
        dsh_buf_printf(out, "#%a", value->valuedouble + 0.0);
        return;
    }
    if (!value->child) {
        dsh_json_print(out, value);
        return;
    }
    g_autoptr(GPtrArray) members = g_ptr_array_new();

    for (cJSON *member = value->child; member; member = member->next)
        g_ptr_array_add(members, member);
    if (cJSON_IsObject(value))
        g_ptr_array_sort(members, compare_keys);
    dsh_buf_putc(out, '(');
    for (guint i = 0; i < members->len; i++) {
        const cJSON *member = members->pdata[i];

        dsh_jsonf(out, "%s:", member->string);
        write_identity(out, member);
    }
    dsh_buf_putc(out, ')');
}

static char *identity_of(const cJSON *value)
{
    dsh_buf text = {0};

    write_identity(&text, value);
    return text.ptr;
}

static bool same_value(const cJSON *a, const cJSON *b)
{
    if (cJSON_IsString(a) || cJSON_IsString(b))
        return dsh_same(a->valuestring, b->valuestring);
    g_autofree char *first = identity_of(a), *second = identity_of(b);

    return dsh_same(first, second);
}

static int check_choices(const struct check *check, const cJSON *schema, const cJSON *value,
                         const struct place *place)
{
    const cJSON *choices = dsh_json_get(schema, "enum"), *only = dsh_json_get(schema, "const");
    DSH_BUF(allowed);

    if (only && !same_value(only, value)) {
        dsh_json_print(&allowed, only);
        return fault(check, place, "must be %s", allowed.ptr);
    }
    DSH_JSON_EACH(choice, choices)
        if (same_value(choice, value))
            return 0;
    DSH_JSON_EACH(choice, choices)
        dsh_json_print(&allowed, choice);
    return choices ? fault(check, place, "must be one of %s", allowed.ptr) : 0;
}

static int check_range(const struct check *check, const cJSON *least, const cJSON *most,
                       double amount, const char *unit, const struct place *place)
{
    const char *verb = *unit ? "have" : "be";

    if (least && cJSON_IsNumber(least) && amount < least->valuedouble)
        return fault(check, place, "must %s at least %.15g%s", verb, least->valuedouble, unit);
    if (most && cJSON_IsNumber(most) && amount > most->valuedouble)
        return fault(check, place, "must %s at most %.15g%s", verb, most->valuedouble, unit);
    return 0;
}

/* Schemas are written in JavaScript's dialect, which has \u0020, and takes the dash in [\w-.] as
 * itself. */
static GRegex *compile_pattern(const char *pattern)
{
    DSH_BUF(ours);

    for (const char *at = pattern; *at; at++) {
        if (*at != '\\' || !at[1]) {
            dsh_buf_putc(&ours, *at);
        } else if (at[1] == 'u' && strspn(at + 2, "0123456789abcdefABCDEF") >= 4) {
            dsh_buf_printf(&ours, "\\x{%.4s}", at + 2);
            at += strlen("u0020");
        } else {
            at++;
            dsh_buf_printf(&ours, "\\%c%s", *at, strchr("wdsWDS", *at) && at[1] == '-' ? "\\" : "");
        }
    }
    return g_regex_new(ours.ptr, G_REGEX_DOLLAR_ENDONLY, 0, NULL);
}

static int check_string(const struct check *check, const cJSON *schema, const char *text,
                        const struct place *place)
{
    const cJSON *least = dsh_json_get(schema, "minLength");
    const cJSON *most = dsh_json_get(schema, "maxLength");
    const char *pattern = dsh_json_string(schema, "pattern", NULL);

    if ((least || most) &&
        check_range(check, least, most, (double)g_utf8_strlen(text, -1), " characters", place) < 0)
        return -1;
    if (!pattern || check->flags & DSH_SCHEMA_FOREIGN)
        return 0;
    g_autoptr(GRegex) regex = compile_pattern(pattern);

    if (!regex || !g_regex_match(regex, text, 0, NULL))
        return fault(check, place, "must match %s", pattern);
    return 0;
}

static int compare_texts(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

static int check_array(const struct check *check, const cJSON *schema, const cJSON *array,
                       const struct place *place)
{
    const cJSON *items = dsh_json_get(schema, "items");
    int prefixed = cJSON_GetArraySize(dsh_json_get(schema, "prefixItems"));
    bool unique = dsh_json_bool(schema, "uniqueItems", false);
    g_autoptr(GTree) seen = unique ? g_tree_new_full(compare_texts, NULL, g_free, NULL) : NULL;
    struct place here = {.parent = place};

    if (check_range(check, dsh_json_get(schema, "minItems"), dsh_json_get(schema, "maxItems"),
                    cJSON_GetArraySize(array), " items", place) < 0)
        return -1;
    DSH_JSON_EACH(item, array) {
        if (here.index >= prefixed && check_value(check, items, item, &here) < 0)
            return -1;
        if (seen)
            g_tree_insert(seen, identity_of(item), NULL);
        if (seen && g_tree_nnodes(seen) == here.index)
            return fault(check, &here, "repeats an earlier item");
        here.index++;
    }
    return 0;
}

static int unknown_key(const struct check *check, const cJSON *properties,
                       const struct place *place)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    DSH_BUF(hint);

    DSH_JSON_EACH(property, cJSON_IsObject(properties) ? properties : NULL)
        g_ptr_array_add(names, property->string);
    dsh_text_suggest(&hint, place->key, (const char *const *)names->pdata, names->len);
    return fault(check, place, "is an unknown key%s", hint.len ? hint.ptr : "; remove it");
}

static int check_object(const struct check *check, const cJSON *schema, const cJSON *object,
                        const struct place *place)
{
    const cJSON *properties = dsh_json_get(schema, "properties");
    const cJSON *required = dsh_json_get(schema, "required");
    /* Which properties are the others is then decided by patterns. */
    const cJSON *others = dsh_json_get(schema, "patternProperties")
                              ? NULL
                              : dsh_json_get(schema, "additionalProperties");
    bool closed = others ? cJSON_IsFalse(others) : properties && check->flags & DSH_SCHEMA_CLOSED;

    DSH_JSON_EACH(member, object) {
        const cJSON *property = dsh_json_get(properties, member->string);
        struct place here = {.parent = place, .key = member->string};

        if (!property && closed)
            return unknown_key(check, properties, &here);
        if (check->flags & DSH_SCHEMA_FOREIGN && cJSON_IsNull(member) &&
            !dsh_json_has_string(required, member->string))
            continue;
        if (check_value(check, property ? property : others, member, &here) < 0)
            return -1;
    }
    DSH_JSON_EACH(name, required)
        if (cJSON_IsString(name) && !dsh_json_get(object, name->valuestring))
            return fault(check, &(struct place){.parent = place, .key = name->valuestring},
                         "is required");
    return 0;
}

static int check_alternatives(const struct check *check, const cJSON *alternatives,
                              const cJSON *value, const struct place *place)
{
    dsh_error why;
    const struct check trial = {check->flags, NULL, &why, check->root, check->references};
    DSH_BUF(reasons);

    DSH_JSON_EACH(alternative, alternatives) {
        if (check_value(&trial, alternative, value, place) == 0)
            return 0;
        dsh_buf_printf(&reasons, "%s%s", reasons.len ? ", or " : "", why.message);
    }
    return alternatives ? fault(check, place, "fits no allowed form: %s", reasons.ptr) : 0;
}

static bool fits(const struct check *check, const cJSON *schema, const cJSON *value)
{
    const struct check trial = {check->flags, NULL, NULL, check->root, check->references};

    return check_value(&trial, schema, value, NULL) == 0;
}

static int check_combined(const struct check *check, const cJSON *schema, const cJSON *value,
                          const struct place *place)
{
    const char *reference = dsh_json_string(schema, "$ref", NULL);
    const cJSON *forms = dsh_json_get(schema, "oneOf"), *refused = dsh_json_get(schema, "not");
    struct check deeper = *check;
    int fitting = 0;

    if (reference && ++deeper.references > MAX_REFERENCES)
        return fault(check, place, "has a schema whose $ref goes round in a circle");
    if (reference &&
        check_value(&deeper, dsh_schema_find(check->root, reference), value, place) < 0)
        return -1;
    DSH_JSON_EACH(part, dsh_json_get(schema, "allOf"))
        if (check_value(check, part, value, place) < 0)
            return -1;
    DSH_JSON_EACH(form, forms)
        fitting += fits(check, form, value);
    if (fitting > 1)
        return fault(check, place, "fits more than one of its forms");
    if (forms && !fitting)
        return check_alternatives(check, forms, value, place);
    return refused && fits(check, refused, value)
               ? fault(check, place, "has a form that is not allowed")
               : 0;
}

static int check_strictly(const struct check *check, const cJSON *schema, double number,
                          const struct place *place)
{
    const cJSON *above = dsh_json_get(schema, "exclusiveMinimum"),
                *below = dsh_json_get(schema, "exclusiveMaximum");
    const cJSON *step = dsh_json_get(schema, "multipleOf");
    double times = step && step->valuedouble > 0 ? ABS(number / step->valuedouble) : 0;

    if (above && number <= above->valuedouble)
        return fault(check, place, "must be over %.15g", above->valuedouble);
    if (below && number >= below->valuedouble)
        return fault(check, place, "must be under %.15g", below->valuedouble);
    /* 0.3 is a multiple of 0.1, though not in binary. */
    if (step && times < 0x1p53 && ABS(times - (double)(int64_t)(times + 0.5)) > 1e-9)
        return fault(check, place, "must be a multiple of %.15g", step->valuedouble);
    return 0;
}

static int check_members(const struct check *check, const cJSON *schema, const cJSON *value,
                         const struct place *place)
{
    const cJSON *prefix = cJSON_GetArrayItem(dsh_json_get(schema, "prefixItems"), 0);
    struct place here = {.parent = place};

    DSH_JSON_EACH(member, value) {
        const cJSON name = {.type = cJSON_String, .valuestring = member->string};

        here.key = member->string;
        if (member->string && !fits(check, dsh_json_get(schema, "propertyNames"), &name))
            return fault(check, &here, "is a name that is not allowed");
        if (!member->string && check_value(check, prefix, member, &here) < 0)
            return -1;
        prefix = prefix ? prefix->next : NULL;
        here.index++;
    }
    if (!cJSON_IsObject(value))
        return 0;
    return check_range(check, dsh_json_get(schema, "minProperties"),
                       dsh_json_get(schema, "maxProperties"), here.index, " members", place);
}

static int check_composed(const struct check *check, const cJSON *schema, const cJSON *value,
                          const struct place *place)
{
    if (check_combined(check, schema, value, place) < 0)
        return -1;
    return cJSON_IsNumber(value) ? check_strictly(check, schema, value->valuedouble, place)
                                 : check_members(check, schema, value, place);
}

/* Older drafts ignore what stands beside $ref, and `nullable` is OpenAPI's. */
static bool is_unsure(const cJSON *schema, const cJSON *value)
{
    return (dsh_json_get(schema, "$ref") && !cJSON_IsObject(value)) ||
           (cJSON_IsNull(value) && dsh_json_bool(schema, "nullable", false));
}

static int check_value(const struct check *check, const cJSON *schema, const cJSON *value,
                       const struct place *place)
{
    if (cJSON_IsFalse(schema))
        return fault(check, place, "is not allowed");
    if (!cJSON_IsObject(schema) || (check->flags & DSH_SCHEMA_FOREIGN && is_unsure(schema, value)))
        return 0;
    if (check_type(check, dsh_json_get(schema, "type"), value, place) < 0 ||
        check_choices(check, schema, value, place) < 0 ||
        check_alternatives(check, dsh_json_get(schema, "anyOf"), value, place) < 0 ||
        (check->flags & DSH_SCHEMA_COMPOSED && check_composed(check, schema, value, place) < 0))
        return -1;
    if (cJSON_IsNumber(value))
        return check_range(check, dsh_json_get(schema, "minimum"), dsh_json_get(schema, "maximum"),
                           value->valuedouble, "", place);
    if (cJSON_IsString(value))
        return check_string(check, schema, value->valuestring, place);
    if (cJSON_IsArray(value))
        return check_array(check, schema, value, place);
    return cJSON_IsObject(value) ? check_object(check, schema, value, place) : 0;
}

int dsh_schema_check(const cJSON *schema, const cJSON *value, unsigned flags, dsh_buf *where,
                     dsh_error *err)
{
    return check_value(&(struct check){flags, where, err, schema, 0}, schema, value, NULL);
}
