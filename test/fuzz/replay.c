/* Without libFuzzer: runs a target on each file in a folder, and on seeded mutations of it. */
#include "fuzz.h"

enum {
    MUTANTS = 150
};

static void mutate(GRand *chance, GString *bytes)
{
    gssize at = g_rand_int_range(chance, 0, (int)bytes->len + 1);
    gssize wanted = g_rand_int_range(chance, 1, 12);
    gssize length = MIN(wanted, (gssize)bytes->len - at);
    g_autofree char *piece = g_memdup2(bytes->str + at, length + 1);

    switch (g_rand_int_range(chance, 0, 3)) {
    case 0:
        g_string_erase(bytes, at, length);
        break;
    case 1:
        g_string_insert_len(bytes, g_rand_int_range(chance, 0, (int)bytes->len + 1), piece, length);
        break;
    default:
        g_string_insert_c(bytes, at, (char)g_rand_int_range(chance, 0, 256));
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GDir) folder = argc == 2 ? g_dir_open(argv[1], 0, NULL) : NULL;
    int count = 0;

    for (const char *name; folder && (name = g_dir_read_name(folder)); count++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        g_autoptr(GRand) chance = g_rand_new_with_seed(g_str_hash(name));
        g_autofree char *seed = NULL;
        gsize size = 0;

        puts(name);
        g_file_get_contents(path, &seed, &size, NULL);
        for (int i = 0; i <= MUTANTS; i++) {
            g_autoptr(GString) bytes = g_string_new_len(seed, (gssize)size);

            for (int changes = i % 4; changes > 0; changes--)
                mutate(chance, bytes);
            LLVMFuzzerTestOneInput((const uint8_t *)bytes->str, bytes->len);
        }
    }
    return count == 0;
}
