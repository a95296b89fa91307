/* Reads the dynamic symbols of an ELF file, without loading it. */
#include "kit.h"
#include <link.h>

/* The `count` items at `offset`, or NULL if the file does not hold them. */
static const void *items_at(dsh_str file, size_t offset, size_t count, size_t size)
{
    bool aligned = offset % MIN(size, sizeof(size_t)) == 0;

    return aligned && offset <= file.len && count <= (file.len - offset) / size ? file.ptr + offset
                                                                                : NULL;
}

static void list_table(dsh_str file, const ElfW(Shdr) * table, const ElfW(Shdr) * strings,
                       dsh_buf *names)
{
    size_t count = table->sh_size / sizeof(ElfW(Sym));
    const ElfW(Sym) *symbols = items_at(file, table->sh_offset, count, sizeof *symbols);
    const char *text = items_at(file, strings->sh_offset, strings->sh_size, 1);

    for (size_t i = 0; symbols && text && i < count; i++) {
        size_t start = symbols[i].st_name;

        /* Names that start with an underscore belong to the compiler and the linker. */
        if (symbols[i].st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbols[i].st_info) != STB_LOCAL &&
            start < strings->sh_size && text[start] != '_')
            dsh_buf_printf(names, " %.*s", (int)MIN(strings->sh_size - start, 200), text + start);
    }
}

int list_exports(const char *path, dsh_buf *names, dsh_error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, &failure);

    if (!mapped)
        return dsh_fail(err, "io", "%s", failure->message);
    dsh_str file = {g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped)};
    const ElfW(Ehdr) *header = items_at(file, 0, 1, sizeof *header);
    const ElfW(Shdr) *sections =
        header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0
            ? items_at(file, header->e_shoff, header->e_shnum, sizeof *sections)
            : NULL;

    if (!sections)
        return dsh_fail(err, "not_a_library", "it is not a whole shared library for this machine");
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_DYNSYM && sections[i].sh_link < header->e_shnum)
            list_table(file, &sections[i], &sections[sections[i].sh_link], names);
    return 0;
}
