#include "label.h"

/* Appends the words that say what an element is: its name, its target and its text. */
static void describe(const xmlNode *node, dsh_buf *label)
{
    static const char *const telling[] = {
        "ri:filename", "ri:value",      "ri:space-key", "ri:content-title",
        "ri:username", "ri:account-id", "datetime",     "src",
        "ac:alt",      "ac:title",      "alt",          "title",
        NULL};

    if (node->type != XML_ELEMENT_NODE) {
        xml_text(node, label);
        return;
    }
    dsh_buf_puts(label, xml_is(node, "ri:user") ? " to user " : " ");
    for (const char *const *name = telling; *name; name++)
        dsh_buf_printf(label, "%s ", xml_attribute(node, *name));
    if (xml_is(node, "ac:parameter") && *xml_attribute(node, "ac:name"))
        dsh_buf_printf(label, "%s=", xml_attribute(node, "ac:name"));
    EACH_NODE(child, node)
        describe(child, label);
}

const char *label_name(const xmlNode *element)
{
    const char *name = (const char *)element->name, *colon = strchr(name, ':');

    return *xml_attribute(element, "ac:name") ? xml_attribute(element, "ac:name")
           : colon                            ? colon + 1
                                              : name;
}

/* Two opening braces would start another placeholder. */
static void write_label(struct dsh_md *md, const dsh_buf *label)
{
    DSH_BUF(spaced);

    for (const char *at = label->ptr; *at; at++) {
        dsh_buf_putc(&spaced, *at);
        if (at[0] == '{' && at[1] == '{')
            dsh_buf_putc(&spaced, ' ');
    }
    dsh_md_raw(md, "{{");
    dsh_md_text(md, dsh_text_trim(spaced.str));
}

/* The hash names the element's bytes, so it is the same in every version that has them. */
void label_placeholder(struct view *view, struct dsh_md *md, const xmlNode *element)
{
    struct range stored = xml_outer(element);
    char *bytes = g_strndup(view->storage.ptr + stored.start, stored.end - stored.start);
    char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, bytes, -1);
    DSH_BUF(label);

    hash[PLACEHOLDER_HASH_LENGTH] = '\0';
    dsh_buf_puts(&label, label_name(element));
    describe(element, &label);
    write_label(md, &label);
    dsh_buf_printf(md->out, " #%s}}", hash);
    view->placeholder_count++;
    g_hash_table_replace(view->placeholders, hash, bytes);
}

void label_frame(struct dsh_md *md, const xmlNode *macro)
{
    DSH_BUF(label);

    dsh_buf_printf(&label, "begin %s", label_name(macro));
    EACH_NODE(node, macro)
        if (xml_is(node, "ac:parameter"))
            describe(node, &label);
    write_label(md, &label);
    dsh_md_raw(md, "}}");
}
