/* The rules on hosts and addresses, as functions. Nothing here is resolved or dialled. */
#include <arpa/inet.h>
#include <dshlib/net.h>
#include <dshtest.h>

static struct sockaddr_storage address_of(const char *text)
{
    struct sockaddr_storage address = {.ss_family = strchr(text, ':') ? AF_INET6 : AF_INET};
    void *bytes = address.ss_family == AF_INET ? (void *)&((struct sockaddr_in *)&address)->sin_addr
                                               : &((struct sockaddr_in6 *)&address)->sin6_addr;

    ck_assert_int_eq(inet_pton(address.ss_family, text, bytes), 1);
    return address;
}

static void assert_opened(const char *const *texts, bool by_wildcard, bool by_name)
{
    for (; *texts; texts++) {
        struct sockaddr_storage stored = address_of(*texts);
        const struct sockaddr *address = (struct sockaddr *)&stored;

        ck_assert_int_lt(dsh_address_check(address, "a", DSH_HOST_UNGRANTED, NULL), 0);
        ck_assert_msg(!dsh_address_check(address, "a", DSH_HOST_BY_WILDCARD, NULL) == by_wildcard &&
                          !dsh_address_check(address, "a", DSH_HOST_BY_NAME, NULL) == by_name,
                      "%s", *texts);
    }
}

DSH_TEST(an_address_is_closed_or_needs_its_exact_name_or_any_grant)
{
    assert_opened(DSH_LIST("127.0.0.1", "127.255.0.9", "0.0.0.0", "169.254.169.254", "224.0.0.1",
                           "255.255.255.255", "100.100.100.200", "::", "::1", "fe80::1", "ff02::1",
                           "::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::169.254.1.1",
                           "2002:7f00:1::", "fd00:ec2::254"),
                  false, false);
    assert_opened(DSH_LIST("10.0.0.1", "172.16.0.0", "172.31.255.255", "192.168.1.1", "100.64.0.1",
                           "fd12::1", "::ffff:10.1.2.3", "2002:c0a8:101::"),
                  false, true);
    assert_opened(DSH_LIST("203.0.113.7", "172.15.255.255", "172.32.0.0", "100.128.0.1", "11.0.0.0",
                           "2001:db8::1", "::ffff:203.0.113.7"),
                  true, true);
}

DSH_TEST(a_host_has_one_form)
{
    const char *forms[][2] = {{"Example.COM.", "example.com"},
                              {"*.example.org:8443", "*.example.org:8443"},
                              {"127.0.0.1:5432", "localhost:5432"},
                              {"[2001:DB8:0::1]", "[2001:db8::1]"}};
    dsh_host host;

    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        ck_assert_int_eq(dsh_host_parse(forms[i][0], &host, NULL), 0);
        g_autofree char *text = dsh_host_text(&host);

        ck_assert_str_eq(text, forms[i][1]);
    }
    for (const char *const *text = DSH_LIST("", "*", "*.", "a.*.b", "https://a.b", "a.b/c", "u@a.b",
                                            "a.b:0", "a.b:65536", "a..b", "a b", "2130706433",
                                            "0x7f.1", "127.1", "::1", "[a.b]", "[fe80::1%lo]");
         *text; text++)
        ck_assert_msg(dsh_host_parse(*text, &host, NULL) < 0, "%s", *text);
}

DSH_TEST(a_grant_covers_its_names_and_ports_and_no_others)
{
    g_autoptr(cJSON) grants =
        dsh_json_tree(dsh_str_of(DSH_JSON(["a.test", "*.b.test", "c.b.test:8443", "*.7", 5])));
    const struct {
        dsh_host host;
        dsh_host_match match;
    } cases[] = {
        {{"a.test", 443}, DSH_HOST_BY_NAME},        {{"a.test", 80}, DSH_HOST_BY_NAME},
        {{"a.test", 22}, DSH_HOST_UNGRANTED},       {{"x.a.test", 443}, DSH_HOST_UNGRANTED},
        {{"x.y.b.test", 80}, DSH_HOST_BY_WILDCARD}, {{"b.test", 443}, DSH_HOST_UNGRANTED},
        {{"xb.test", 443}, DSH_HOST_UNGRANTED},     {{"c.b.test", 8443}, DSH_HOST_BY_NAME},
        {{"c.b.test", 443}, DSH_HOST_BY_WILDCARD},  {{"203.0.113.7", 80}, DSH_HOST_UNGRANTED}};

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_msg(dsh_hosts_match(grants, &cases[i].host) == cases[i].match, "%s",
                      cases[i].host.name);
}
