"""What DLP finds and what it lets pass. Every secret here is made up, most by a generator."""

import base64
import json
import random
import re
import string
import subprocess
from re import _constants as syntax
from re import _parser

import pytest
from harness import SOURCE
from model_server import call, text_of
from test_input import PNG

ALNUM = string.ascii_letters + string.digits
CLASSES = {"a": "A-Za-z0-9", "w": r"\w", "u": "A-Za-z0-9_-", "b": "A-Za-z0-9+/", "h": "0-9a-f"}
CATEGORIES = {syntax.CATEGORY_DIGIT: string.digits, syntax.CATEGORY_WORD: ALNUM + "_"}
SHAPE = re.compile(r'^SHAPE\((".*?"),\s+(".*?"),\s+(".*")\)$', re.MULTILINE)
SHAPES = [
    (rule, prefix, rest)
    for line in SHAPE.findall((SOURCE / "plugins/policy/dlp/shapes.def").read_text())
    for rule, prefixes, rest in [map(json.loads, line)]
    for prefix in prefixes.split()
]
RANDOM = random.Random(11)


def drawn(count, alphabet=ALNUM):
    return "".join(RANDOM.choices(alphabet, k=count))


def members(items):
    for kind, item in items:
        if kind is syntax.RANGE:
            yield from map(chr, range(item[0], item[1] + 1))
        else:
            yield from CATEGORIES[item] if kind is syntax.CATEGORY else chr(item)


def instance(nodes):
    """A shortest text that a parsed pattern matches."""
    text = ""
    for kind, item in nodes:
        if kind is syntax.LITERAL:
            text += chr(item)
        elif kind is syntax.IN:
            text += RANDOM.choice(list(members(item)))
        elif kind is syntax.BRANCH:
            text += instance(item[1][0])
        elif kind in (syntax.MAX_REPEAT, syntax.POSSESSIVE_REPEAT):
            text += "".join(instance(item[2]) for _ in range(item[0]))
        elif kind is syntax.SUBPATTERN:
            text += instance(item[3])
    return text


def token(prefix, rest):
    pattern = re.sub(r"%([awubh])", lambda match: f"[{CLASSES[match[1]]}]", rest)
    return prefix + instance(_parser.parse(pattern))


@pytest.fixture
def dshc(dshc):
    dshc.env["DSHC_PROFILE"] = "enterprise"
    return dshc


def rules_found(dshc, texts):
    """For each text, the rules that find something in it."""
    for index, text in enumerate(texts):
        dshc.write(f"texts/{index}", text)
    found = [set() for _ in texts]
    for finding in dshc.json("policy", "scan", "texts", code=None)["findings"]:
        found[int(finding["file"].removeprefix("texts/"))].add(finding["rule"])
    return found


def shown(dshc, text):
    dshc.write("a.txt", text)
    return dshc.call("read_file", {"path": "a.txt"})["value"]["content"]


def output(dshc, command):
    return dshc.call("bash", {"command": command}, "--yes")["value"]["output"]


def test_each_shape_is_found_whole_and_a_look_alike_is_not(dshc):
    assert len({rule for rule, _, _ in SHAPES}) >= 150
    tokens = [token(prefix, rest) for _, prefix, rest in SHAPES]
    found = rules_found(dshc, [f"see {each} here" for each in tokens])
    assert [(s[0], t) for s, t, rules in zip(SHAPES, tokens, found) if s[0] not in rules] == []
    lines = shown(dshc, "".join(f"{each}\n" for each in tokens)).splitlines()
    assert [line for line in lines if not re.fullmatch(r"\[REDACTED:[\w-]+\]", line)] == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda prefix, rest: prefix + rest[: len(rest) // 2],
        lambda prefix, rest: prefix + re.sub("[A-Za-z0-9]", "x", rest),
        lambda prefix, rest: "q" + prefix + rest,
    ],
    ids=["cut short", "a placeholder", "inside a word"],
)
def test_a_spoilt_shape_is_not_found(dshc, spoil):
    texts = [spoil(prefix, token("", rest)) for _, prefix, rest in SHAPES]
    found = rules_found(dshc, texts)
    assert [(s[0], t) for s, t, rules in zip(SHAPES, texts, found) if s[0] in rules] == []


PASSWORDS = ["k9$(&xQ2m!vLp", "Winter2031storm", "vT4nW8qZr2Lx", "tr0ub4dor&3x"]
PLACES_OF_PASSWORDS = """
DB_PASS=@
export SMTP_PWD="@"
      - POSTGRES_PASSWORD=@
spring.datasource.password=@
  adminPassword: @
password = @
SECRET_KEY = '@'
"pass": "@",
{\\"password\\":\\"@\\"}
'password' => '@',
$config['db_passwd'] = '@';
const password: &str = "@";
static const char password[] = "@";
<password>@</password>
<wsse:Password Type="text">@</wsse:Password>
<Password><![CDATA[@]]></Password>
<add key="DbPassword" value="@" />
<property name="password">@</property>
<key>Password</key>⏎  <string>@</string>
- name: DB_PASSWORD⏎  value: "@"
{"name": "DB_PASSWORD", "value": "@"}
variable "db_password" {⏎  type    = string⏎  default = "@"
password: |⏎  @
define('DB_PASSWORD', '@');
source.setPassword("@");
Server=db;User Id=sa;Password=@;Encrypt=true
ENV ADMIN_PASSWORD @
requirepass @
machine git.example.com login deploy password @
machine git.example.com⏎  login deploy⏎  password @
curl -sS -u deploy:@ https://example.com
curl https://example.com \\⏎  --user 'deploy:@'
mysql -u root -p'@' shop
sshpass -p '@' ssh host
docker login -u deploy -p @ registry.example.com
keytool -list -storepass @ -keystore a.jks
openssl rsa -passin pass:@ -in a.pem
echo 'deploy:@' | chpasswd
CREATE USER app WITH PASSWORD '@';
CREATE USER app IDENTIFIED BY '@';
db.example.com:5432:shop:deploy:@
deploy:@\0tcp(db:3306)/shop
amqp://deploy:@\0queue.example.com/
requests.get(url, auth=("deploy", "@"))
const password = process.env.DB_PASSWORD || "@";
os.getenv("DB_PASSWORD") or "@"
if (password == "@") {
PASSWORD = (⏎    "@"⏎)
password :=⏎    "@"
password:⏎  @
password := []byte("@")
Dim password As String = "@"
{\\\\\\"password\\\\\\":\\\\\\"@\\\\\\"}
config/app.yml:12:password: @
PASSWORD_ADMIN=@
ldap_default_authtok = @
**Password:** @
The password is `@`.
| password | @ |
username admin password 0 @
snmp-server community @ RO
stats auth admin:@
rabbitmqctl add_user worker '@'
net use Z: \\\\files\\share /user:backup @
smbclient //files/share -U deploy%@
zip -P @ a.zip a.txt
echo '@' | sudo -S true
mysqli_connect("db", "deploy", "@", "shop");
Credentials::new("deploy".to_owned(), "@".to_owned())
jwt.sign({ id: 1 }, '@');
"""
PLACES_OF_TOKENS = """
MAPS_KEY=@
secret_key_base: @
X-Api-Key: @
Authorization: Token @
https://example.com/v1?apikey=@&page=2
https://@\0git.example.com/a.git
//registry.example.com/:_authToken=@
"auth": "@"
    client-key-data: @
vault login --token @
Cookie: sessionid=@; theme=dark
Unseal Key 1: @
encrypt = "@"
"""


def placed(places, secret):
    lines = places.strip().splitlines()
    return [x.replace("@", secret).replace("\0", "@").replace("⏎", "\n") + "\n" for x in lines]


@pytest.mark.parametrize(
    "places, secret",
    [*((PLACES_OF_PASSWORDS, each) for each in PASSWORDS), (PLACES_OF_TOKENS, drawn(32))],
    ids=[*PASSWORDS, "token"],
)
def test_a_secret_is_found_by_its_name_or_place(dshc, places, secret):
    texts = placed(places, secret)
    assert [text for text, rules in zip(texts, rules_found(dshc, texts)) if not rules] == []
    redacted = shown(dshc, "".join(texts))
    assert secret[:5] not in redacted and secret[-4:] not in redacted


MARGINS = ["", "     7\t", "7:", "conf/app.ini:7:", "+", "> ", "# ", "^1f2e3d4 (Ann 7) ", "app | "]


@pytest.mark.parametrize(
    "line",
    [
        "db_password=maple_river_36",
        "db_pass=MapleRiver7",
        "password = maple-river6",
        "password: maplecanyon",
        "password yVnaCjkUfYdCxwWc",
    ],
)
def test_the_margin_that_a_command_adds_changes_nothing(dshc, line):
    texts = [f"{margin}{line}\n" for margin in MARGINS]
    assert [text for text, rules in zip(texts, rules_found(dshc, texts)) if not rules] == []


def test_a_secret_without_a_shape_is_found_after_its_id_or_by_its_variety(dshc):
    aws, twilio = drawn(40), drawn(32, "0123456789abcdef")
    salt = drawn(30, ALNUM + "!#%&()*+,-./:;<=>?@[]^_{|}~") + "${" + drawn(32, ALNUM + "!#%&*+?")
    text = f"AKIA{drawn(16, string.ascii_uppercase)},{aws}\n"
    text += f'Client("AC{twilio[::-1]}", "{twilio}")\ndefine("NONCE_SALT", "{salt}");\n'
    redacted = shown(dshc, text)
    assert [secret for secret in (aws, twilio, salt) if secret[-8:] in redacted] == []


CODE = """
password = request_body2
password = confirmation
  DB_PASSWORD=⏎  S3_BUCKET=Files2024
if password:⏎    tries2+=1
the password is argon2id hashed
pwd = currentdirectory
password:⏎  type: string
password = "TestPassword123!"
| password | varchar255 |
The password is base64-encoded.
if token == "<|endoftext|>":
secret = AWSKMSSecretID
"hot_pepper": "\\U0001f336\\ufe0f",
switch(a){case 1:this.cursorKeys=!0;break;case 2:
--- PASS: TestParse2 (0.00s)
password = base64.b64decode(stored).decode()
password=self.password2,
PrivateKey: testRSA2048PrivateKey,
password: Option<String>,
pub const USER_PASSWORD: crate::ObjectIdentifier =
pub const WRONG_PASSWORD: status_t = BASE + 2;
static KEYS: LazyLock<Vec<u32>> = LazyLock::new(make);
all columns identified by "colUsed", and
DB_PASSWORD=$DB_PASSWORD
DB_PASSWORD="$(cat /run/secrets/db)"
password: "{{ vault_db_password }}"
<password>${env.DEPLOY_PASSWORD}</password>
POSTGRES_PASSWORD=postgres
PASSWORD_FILE=/run/secrets/db_password
OLDPWD=/home/me/project2
proxy_pass http://127.0.0.1:8080;
"password": "Enter your password",
fields = ("password", "email")
- name: DB_PASSWORD⏎  valueFrom:⏎    secretKeyRef: {name: db, key: password}
existingSecret: shop-postgresql-auth
arn:aws:secretsmanager:us-west-2:123456789012:secret:shop-a1b2c3
cache_key = "3f786850e387550fdab836ed7e6dc881de23001b"
curl -u "$USER:$TOKEN" https://example.com
docker run -p 8080:80 -u 1000:1000 nginx
The password must have 12 characters.
fe80:0000:0000:0000:0202:b3ff:fe1e:8329
ssn = parse("123-45-6789") or parse("111-22-3333")
5414 5415 5416 5417 20BBF 20BC6
"""


def test_code_and_references_to_secrets_pass(dshc):
    texts = placed(CODE, "@")
    assert [text for text, rules in zip(texts, rules_found(dshc, texts)) if rules] == []


@pytest.fixture(params=["rsa -pkeyopt rsa_keygen_bits:1024", "ed25519"])
def key(request, dshc):
    """A real key in a repository, and its lines."""
    commands = f"openssl genpkey -algorithm {request.param} -out key.pem; git init; git add .; "
    commands += "git -c user.name=A -c user.email=a@example.com commit -m key"
    subprocess.run(commands, shell=True, cwd=dshc.space, check=True, capture_output=True)
    return (dshc.space / "key.pem").read_text().splitlines()[1:-1]


@pytest.mark.parametrize(
    "command",
    [
        "git blame key.pem",
        "git blame key.pem | head -n 5",
        "git show",
        "tail -n 2 key.pem",
        "cat -n key.pem | tail -n 4",
        "sed -n 2,5p key.pem",
        "grep -v PRIVATE key.pem | tail -n 6",
        "grep -rn --color=always . key.pem",
        "base64 key.pem",
        "tac key.pem",
    ],
)
def test_no_line_of_a_key_comes_through_a_command(dshc, key, command):
    said = output(dshc, command)
    assert "[REDACTED:private-key" in said
    assert not any(line[:20] in said or line[-20:] in said for line in key)


def test_the_numbers_of_a_key_do_not_come_through(dshc, key):
    said = output(dshc, "openssl pkey -in key.pem -text -noout")
    private = re.sub(r"(modulus|pub):[0-9a-f:\s]+", "", said)
    assert "[REDACTED:private-key" in said and not re.search("([0-9a-f]{2}:){3}", private)


GITHUB = "ghp_" + drawn(36)


@pytest.mark.parametrize(
    "content, command",
    [
        ("password=vT4nW8qZr2Lx\n", "grep --color=always password a"),
        (f"{GITHUB}\n", f"grep --color=always {GITHUB[2:7]} a"),
        (f"use {GITHUB}\r\npassword=vT4nW8qZr2Lx\r\n".encode("utf-16"), "cat a"),
        (f"use {GITHUB}\n".encode("utf-16-be"), "cat a"),
        (f"data:\n  a: {base64.b64encode(GITHUB.encode()).decode()}\n", "cat a"),
        (base64.encodebytes(f"{'# note ' * 20}\nurl: ftp://a:vT4nW8qZr2Lx@b".encode()), "cat a"),
    ],
)
def test_colour_utf16_and_base64_hide_nothing(dshc, content, command):
    dshc.write("a", content)
    said = output(dshc, command).replace("\ufffd", "")
    assert "[REDACTED:" in said and "qZr2Lx" not in said and GITHUB[-10:] not in said
    assert not re.search("[A-Za-z0-9+/]{24}", said)


def test_a_secret_that_was_found_is_masked_wherever_it_comes_back(dshc, model):
    secret = "vT4nW8qZr2Lx"
    dshc.write("app.ini", f"password = {secret}\n")
    dshc.write("log.txt", f"logged in with {secret}\n")
    model.play(call("read_file", path="app.ini"), call("read_file", path="log.txt"), "ok")
    dshc("run", "look")
    model.play(call("bash", command="cut -c 12- app.ini"), "ok")
    dshc("run", "--continue", "--yes", f"is it {secret}?")
    assert text_of(model.requests[-1]).count("[REDACTED:password, seen before]") == 3
    # Undo keeps copies of the user's files, which must be true to the byte.
    stored = [p for p in dshc.home.rglob("*") if p.is_file() and ".checkpoints" not in str(p)]
    assert [path for path in stored if secret.encode() in path.read_bytes()] == []


def test_the_model_cannot_have_ordinary_text_hidden(dshc, model):
    dshc.write("a.txt", "Winter2031storm\n")
    model.play(call("echo", text="password=Winter2031storm"), call("read_file", path="a.txt"), "ok")
    dshc("run", "go", code=None)
    assert "Winter2031storm" in model.results()[1]


@pytest.mark.parametrize("replace_all", [False, True])
@pytest.mark.parametrize("layout", ["t={0}\nnote {1}\n", "{1} {0} {1}x\r\n", "{0} {1} {0}\n"])
def test_an_edit_does_not_tell_whether_a_guess_is_in_a_secret(dshc, layout, replace_all):
    outcomes = []
    for guess in GITHUB[10:14], "@@@@":
        path = dshc.write("a.txt", layout.format(GITHUB, guess))
        edit = {"path": "a.txt", "old_text": guess, "new_text": "new", "replace_all": replace_all}
        outcome = dshc.call("edit_file", edit, "--yes")
        outcomes.append(json.dumps(outcome).replace(guess, "GUESS"))
        assert path.read_bytes().count(GITHUB.encode()) == layout.count("{0}")
    assert outcomes[0] == outcomes[1]


def test_an_edit_cannot_take_away_what_marks_a_secret(dshc):
    dshc.write("a.txt", "password = vT4nW8qZr2Lx\n")
    edit = {"path": "a.txt", "old_text": "password =", "new_text": "word ="}
    assert dshc.call("edit_file", edit, "--yes")["error"]["code"] == "redacted_text"


def test_policy_can_refuse_images_also_those_that_a_session_has(dshc, model):
    dshc.write("shot.png", PNG)
    model.respond = lambda request: "ok"
    dshc("run", "--image", "shot.png", "look")
    assert b"base64" in model.bodies[-1]
    dshc.patch({"id": "enterprise-policy", "set": {"images": "deny"}})
    for words in ["--image", "shot.png", "look"], ["see @shot.png"]:
        done = dshc("run", *words, code=None)
        assert done.returncode and "images are refused" in done.stderr
    dshc("run", "--session", dshc.logs()[0].stem, "again")
    assert b"base64" not in model.bodies[-1]


def test_a_basic_header_is_found_whatever_its_password_looks_like(dshc):
    header = f"Authorization: Basic {base64.b64encode(b'ali:open door').decode()}"
    assert rules_found(dshc, [header]) == [{"authorization-header"}]
