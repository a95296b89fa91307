#include "detectors.h"
#include "columns.h"
#include "key.h"
#include "named.h"
#include "plausible.h"

#define ALNUM "[A-Za-z0-9]"
#define URL64 "[A-Za-z0-9_-]"
#define BASE64 "[A-Za-z0-9+/=]"
#define HEX "[0-9a-f]"
#define WORD_END "(?!" ALNUM ")"
/* Not inside a longer token, though an escaped line break may come before. */
#define TOKEN_START "(?:(?<!" URL64 ")|(?<=\\\\[nrt]))"
/* From the end of a name to its value, in code, JSON (escaped too), YAML and the shell. */
#define ASSIGNED "\\\\?[\"']?[ \\t]{0,40}+(?::=|=>|[:=](?![:=]))[ \\t]{0,40}+"
#define QUOTE "\\\\?[\"']"
#define QUOTED "[\"']([^\"'\\s]{4,200}+)[\"']"
#define THEN "[\"']?[,:\\s]{1,40}+[\"']?"
/* What turns a literal into another type, as `.to_owned()` does. */
#define CONVERTED "(?:\\.\\w{1,20}\\(\\))?"
/* The rest of a command line up to an option, and a word of the shell. */
#define UP_TO_OPTION "[ \\t](?:(?:[^\\n|;&]|(?<=\\\\)\\n){0,200}?[ \\t])??"
#define SHELL_WORD "(?|\"([^\"\\n]{4,200}+)\"|'([^'\\n]{4,200}+)'|([^\\s\"'`;]{4,200}+))"
/* Four groups of digits, unless they are part of a table of code points. */
#define SPACED_CARD                                                                      \
    "(?<!\\b[0-9A-F]{4} |\\b[0-9A-F]{5} )\\d{4}(?: \\d{4}){3}(?! [0-9A-F]{4,5}\\b| *+; " \
    "*+[\\[0-9A-F])"
#define NUMBER_START "(?<![\\w.+/-])"
#define NUMBER_END "(?![\\w+]|[./-]\\d)"

#define SHAPE(rule, prefixes, rest) \
    {rule, prefixes, rest, is_issued, .starts_word = true, .is_shape = true},
#define PATTERN(rule, words, text, word_start, check)         \
    {                                                         \
        rule, words, text, check, .starts_word = (word_start) \
    }

const struct detector detectors[] = {
    {"private-key", "key---- key=block---- key=----", .find = key_find_armoured},
    {"private-key", "mii mhccaq mighag mc#caq b#blbnn", .starts_word = true, .find = key_find_bare},
    PATTERN("private-key", "priv: privateexponent: prime#: exponent#: coefficient:",
            "\\w++:\\s++((?:" HEX "{2}:){15}[0-9a-f:\\s]{0,8000}[0-9a-f:])(?!\\S)", true, NULL),
    PATTERN("putty-private-key", "private-lines",
            "Private-Lines: \\d+\\s++([A-Za-z0-9+/=\\s]{40,}?)"
            "(?=\\s*Private-MAC|[^A-Za-z0-9+/=\\s]|\\z)",
            true, NULL),
    PATTERN("openvpn-static-key", "openvpn=static",
            "OpenVPN Static key V1-----\\s++((?:" HEX "{32}\\s++){1,16}+)", true, NULL),

#include "shapes.def"

    /* Shapes without a prefix of their own. */
    PATTERN("jwt", "eyj", TOKEN_START "eyJ" URL64 "{8,}+\\.eyJ" URL64 "{4,}+\\." URL64 "{8,}+",
            true, NULL),
    PATTERN("aws-secret-key", "secret_access secretaccess",
            "(?i:secret_?access_?key)" ASSIGNED "(?:" QUOTE ")?([A-Za-z0-9+/]{40})" WORD_END, false,
            is_issued),
    /* A secret without a shape, after the id that it belongs to. */
    PATTERN("aws-secret-key", "akia asia",
            "A[KS]IA[A-Z0-9]{16}" THEN "([A-Za-z0-9+/]{40})" WORD_END, true, is_generated),
    PATTERN("twilio-key", "ac# aca acb acc acd ace acf",
            "AC" HEX "{32}" THEN "(" HEX "{32})" WORD_END, true, is_issued),
    PATTERN("azure-storage-key", "accountkey sharedaccesskey",
            "(?:Account|SharedAccess)Key=(" BASE64 "{40,}+)", true, NULL),
    PATTERN("azure-sas-signature", "sig=", "(?<=[?&;])sig=([A-Za-z0-9%+/_-]{40,}+=?)", true, NULL),
    PATTERN("azure-client-secret", "#q~", "(?<=[\\w~.-]{3})[78]Q~[\\w~.-]{31,34}+(?![\\w~.-])",
            false, is_issued),
    PATTERN("azure-service-key", "jqqj##", "(?<=(?=(" ALNUM "{84}))" ALNUM "{52})JQQJ99", false,
            NULL),
    PATTERN("telegram-bot-token", "#:aa", "(?<=\\d{7})\\d:(AA" URL64 "{32,33}+)" WORD_END, false,
            is_issued),
    PATTERN("discord-bot-token", "mta mte mti mtm mtq nzk odk otk",
            "[MNO]" URL64 "{23,25}\\." URL64 "{6}\\." URL64 "{27,38}+" WORD_END, true,
            is_generated),
    PATTERN("twilio-key", "sk# ska skb skc skd ske skf", "SK" HEX "{32}" WORD_END, true, is_issued),
    PATTERN("mailchimp-key", "-us#", "(?<=(" HEX "{32}))-us\\d{1,2}" WORD_END, false, is_issued),
    PATTERN("maxmind-key", "_mmk", "(?<=(" ALNUM "{6}_" ALNUM "{29}))_mmk" WORD_END, false, NULL),
    PATTERN("new-relic-license-key", "nral", "(?<=([0-9a-fF]{36}))NRAL" WORD_END, false, is_issued),
    PATTERN("password-hash", "$#a$ $#b$ $#y$ $apr#$ $argon# pbkdf#_sha",
            "(?:\\$2[aby]\\$\\d\\d\\$[\\w./]{53}|\\$apr1\\$[\\w./]{8}\\$[\\w./]{22}|"
            "\\$argon2i?d?\\$v=\\d+\\$[mtp=,\\d]{9,40}\\$[\\w+/]{11,}+\\$[\\w+/]{22,}+|"
            "pbkdf2_sha256\\$\\d+\\$[\\w./]{12,}+\\$" BASE64 "{44})",
            false, is_issued),
    PATTERN("password-hash", "$#$ $y$",
            "\\$[56y]\\$(?:rounds=\\d+\\$|j\\w\\w\\$)?[\\w./]{2,24}\\$[\\w./]{43,86}+", false,
            is_issued),

    /* Addresses that are their own key. */
    PATTERN("slack-webhook", "hooks.slack",
            "hooks\\.slack\\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{30,}+)", false,
            is_issued),
    PATTERN("discord-webhook", "webhooks/#", "webhooks/\\d{17,20}/(" URL64 "{60,}+)", true, NULL),
    PATTERN("teams-webhook", "incomingwebhook/", "IncomingWebhook/(" HEX "{32}/[\\w/-]{36,}+)",
            true, is_issued),
    PATTERN("zapier-webhook", "hooks.zapier", "hooks\\.zapier\\.com/hooks/catch/(\\d+/\\w{5,}+)",
            true, is_issued),
    PATTERN("feishu-webhook", "bot/v#/hook/", "bot/v2/hook/([0-9a-f-]{36})", true, is_issued),

    /* By what stands around the secret. */
    PATTERN("connection-string", "://",
            "(?<=[a-zA-Z0-9])://(?:[^\\s:/\"'`<>]{0,100}+:([^\\s/\"'`<>]{3,200})"
            "@(?=[\\w\\[])(?![^\\s/\"'`<>,;]{0,100}@))",
            false, is_url_password),
    PATTERN("connection-string", "://",
            "(?<=[a-zA-Z0-9])://(" URL64 "{20,200}+)(?::\\w{0,20})?@\\w", false, is_generated),
    {"connection-string", "@tcp= @unix=", .find = columns_find_in_address},
    PATTERN("connection-string",
            "thin: sqlplus=", "(?:thin:|sqlplus (?:-\\w+ )?)\\w{2,60}/([^\\s@\"']{4,100}+)@", true,
            is_stated_password),
    PATTERN("authorization-header",
            "bearer= basic=", "(?:[Bb]earer|(?<=[:\"'] |[\"'])Basic) ([A-Za-z0-9_.~+/|-]{12,}+=*+)",
            true, is_header_credential),
    PATTERN("authorization-header", "authorization",
            "(?i:authorization)\\]?" ASSIGNED "(?:" QUOTE ")?(?:[A-Za-z-]{3,20} (?:\\w{3,8}=)?)?"
            "([A-Za-z0-9_.~+/-]{16,}+=*+)(?![(\\[])",
            true, is_generated),
    PATTERN("session-cookie", "sessionid= sessid= _session= .sid=",
            "(?i:session_?id|sessid|_session|\\.sid)=([\\w%.+/:-]{24,}+=*+)(?![(\\[])", false,
            is_generated),
    PATTERN("password", "curl= http= https=",
            "(?:curl|https?)" UP_TO_OPTION
            "(?:-[A-Za-z]{0,6}?[uUa] ?|--(?:proxy-user|user|auth)[ =])"
            "(?|\"[^\\s:\"]{0,100}:([^\"\\n]{4,200}+)|'[^\\s:']{0,100}:([^'\\n]{4,200}+)|"
            "[^\\s:]{0,100}:([^\\s\"'`]{4,200}+))",
            true, is_stated_password),
    PATTERN("password", "mysql mariadb",
            "(?:mysql|mariadb)[a-z-]{0,8}" UP_TO_OPTION "-p" SHELL_WORD, true, is_stated_password),
    PATTERN("password",
            "sshpass login= mongo sqlcmd mosquitto_ ipmitool ldap redis-cli unzip= zip= cqlsh "
            "cypher-shell bcp=",
            "(?:(?:sshpass|login|mongo[a-z]{0,7}|mosquitto_[ps]ub|sqlcmd|ipmitool|cqlsh|cypher-"
            "shell|bcp)" UP_TO_OPTION "-[pP]|(?:un)?zip" UP_TO_OPTION
            "-P|ldap[a-z]{3,6}" UP_TO_OPTION "-w|redis-cli" UP_TO_OPTION "-a) " SHELL_WORD,
            true, is_command_password),
    /* Commands and directives that take a password by its position. */
    PATTERN(
        "password",
        "add_user= change_password= authenticate_user= user: community= rocommunity rwcommunity",
        "(?:(?<=ctl )\\w++ \\S{1,100}+|(?<=/)user:\\S{1,100}+|(?:(?<=server |snmp "
        ")|r[ow])community6?) " SHELL_WORD,
        true, is_command_password),
    PATTERN("password", "auth= userpass= credentials=",
            "(?i:auth|userpass|credentials)(?: ?[=:] ?| "
            ")[\"']?[A-Za-z][\\w.@-]{1,60}+:([^\\s\"':/]{4,200}+)(?![:/])",
            true, is_argument_password),
    PATTERN("password", "smbclient lftp= #z= #za=",
            "(?:smbclient" UP_TO_OPTION "-U ?[^\\s%]{1,100}+%|lftp" UP_TO_OPTION
            "-u [^\\s,]{1,100}+,|7za?" UP_TO_OPTION "-p)" SHELL_WORD,
            true, is_command_password),
    PATTERN("password", "echo=",
            "echo (?:-n )?" SHELL_WORD
            " *+\\|(?: ?sudo -S|[^\\n|]{1,200}?(?:--password-stdin|passwd --stdin))",
            true, is_command_password),
    PATTERN("password", "identified=", "(?i:identified by) ([\\w$#]{4,100}+)(?=;| [A-Z]{4})", true,
            is_command_password),
    /* Calls that take a user and then a password. */
    PATTERN("password", "connect= pdo= sequelize= wifi.begin",
            "(?:(?:connect|PDO|Sequelize)\\([^()\\n,]{1,200}+, "
            "?[^()\\n,]{1,100}+|WiFi\\.begin\\([^()\\n,]{1,100}+), ?" QUOTED "[,)]",
            false, is_argument_password),
    PATTERN("password", "htpasswd=",
            "htpasswd -[A-Za-z]*b[A-Za-z]* (?:\\S+ ){1,2}" SHELL_WORD
            "(?=[ \\t]*+(?:[\\r\\n|>;&]|$))",
            true, is_stated_password),
    PATTERN("password",
            "echo=", "echo [\"']?[\\w-]{1,40}:([^\\s\"']{4,200}+)[\"']? *\\| *(?:sudo )?chpasswd",
            true, is_stated_password),
    PATTERN("password", "identified= securestring= pass:",
            "(?:(?:IDENTIFIED|(?i:identified)(?=[^\\n\"]{4,30}')) (?i:(?:with \\w+ "
            ")?by)|SecureString(?: -String)?) " QUOTED "|(?<=in |out |ss )pass:([^\\s\"']{4,200}+)",
            true, is_stated_password),
    PATTERN("password",
            "auth= credential= credentials= credentials: login= connection= connect= authenticate=",
            "(?i:auth(?: ?= "
            "?)?|credentials?(?:::new)?|login|connection|authenticate)\\((?:[^()\\n,]{1,200}, ?)?"
            "[\"'][^\"'\\s]{1,100}[\"']" CONVERTED ", ?" QUOTED CONVERTED "\\)",
            false, is_argument_password),
    PATTERN("secret-assignment", "jwt. createhmac",
            "(?:jwt\\.(?:sign|verify|encode|decode)|createHmac)\\((?:\\{[^\\n]{0,200}?\\}|[^(),\\n]"
            "{1,100}+), ?" QUOTED,
            false, is_argument_password),
    {"password", ":#### :*:", .find = columns_find_in_pgpass},
    {"password", "pass pwd _pw .pw -pw otpw ndpw inpw psk masterauth authtok",
     .find = named_find_password},
    {"secret-assignment",
     "secret token key auth credential salt pepper _pat= encrypt=", .find = named_find_secret},

    PATTERN("payment-card", "####",
            "(?:" NUMBER_START "|(?<=\\\\[nrt]))(?:\\d{13,19}|" SPACED_CARD "|\\d{4}(?:-\\d{4}){3}|"
            "\\d{4}[ -]\\d{6}[ -]\\d{4,5})" NUMBER_END,
            true, is_card_number),
    PATTERN("us-ssn", "###-", "(?:" NUMBER_START "|(?<=\\\\[nrt]))\\d{3}-\\d{2}-\\d{4}" NUMBER_END,
            true, is_social_security_number),
    PATTERN(
        "iban",
        "at## be## ch## cz## de## dk## es## fi## fr## gb## gr## hu## ie## it## lu## nl## no## pl## "
        "pt## ro## se## sk## ae## br## sa## tr##",
        "[A-Z]{2}\\d\\d(?:[A-Z0-9]{11,28}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)" WORD_END, true,
        is_iban),
};

const size_t detector_count = G_N_ELEMENTS(detectors);

char *detector_pattern(const struct detector *detector)
{
    static const char *const classes[][2] = {
        {"%a", ALNUM}, {"%w", "\\w"}, {"%u", URL64}, {"%b", "[A-Za-z0-9+/]"}, {"%h", HEX},
    };

    if (!detector->is_shape)
        return g_strdup(detector->pattern);
    GString *whole = g_string_new(detector->triggers);

    g_string_replace(whole, " ", "\\E|\\Q", 0);
    g_string_prepend(whole, "(?:\\Q");
    g_string_append_printf(whole, "\\E)%s" WORD_END, detector->pattern);
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++)
        g_string_replace(whole, classes[i][0], classes[i][1], 0);
    return g_string_free(whole, false);
}
