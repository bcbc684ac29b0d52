"""Every secret here is made up, and put together at run time so that no scanner takes it for a leak."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.secrets import MASK, mask_secrets

FAKE = "fake" + "0n1y" * 4
TOKEN = "gh" + "p_" + "Fake0" * 7
KEY_START, KEY_END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)

# § stands for the secret.
PASSWORD_PLACES = [
    '{"password":"§"}',
    "{'db_password': '§'}",
    "password: §",
    "password = §",
    "DB_PASS=§ ./run",
    "PGPASSWORD=§ psql",
    "kettle --password § --verbose",
    '["kettle", "--password", "§"]',
    "define('DB_PASSWORD', '§');",
    "config['password'] = '§'",
    "mysql -u root -p§ shop",
    "/usr/bin/mysqldump -p'§' shop",
    "docker login -u me -p § registry.example",
    "podman login \\\n  -p § registry.example",
    "mongosh -u me -p §",
    "redis-cli -h db -a § ping",
    "sqlcmd -U sa -P §",
    "sshpass -p § ssh -p 22 box",
    "ldapsearch -x -w §",
    "curl -u me:§ https://example.com",
    "openssl rsa -passin pass:§",
    "keytool -storepass §",
    "Server=db;Uid=me;Pwd=§;Encrypt=yes",
    "Password=§;User Id=me",
    "postgres://me:§@db/shop",
    "me:§@tcp(db:3306)/shop",
    "https://example.com/?password=§&page=2",
    "<password>§</password>",
    '<wsse:Password Type="text">§</wsse:Password>',
    "<password><![CDATA[§]]></password>",
    '<add key="SmtpPassword" value="§"/>',
    "- name: DB_PASSWORD\n  value: §",
    "{&quot;password&quot;:&quot;§&quot;}",
    "CREATE USER me IDENTIFIED BY '§';",
    "machine example.com login me password §",
    "Cookie: theme=dark; session=§; lang=en",
    "Set-Cookie: sid=§; Path=/; HttpOnly",
    "\x1b[36mpassword\x1b[0m=\x1b[35m§\x1b[0m",
    "pass\u200bword=§",
    "Set `PASSWORD=§` first.",
    "(use **password=§**)",
]
TOKEN_PLACES = [
    "OPENAI_KEY=§",
    'maps_key = "§"',
    "API key: §",
    "X-Api-Key: §",
    "SECRET_KEY_BASE=§",
    "client-key-data: §",
    '{"auths": {"registry.example": {"auth": "§"}}}',
    "//registry.example/:_authToken=§",
    "aws configure set aws_secret_access_key §",
    "AccountName=me;AccountKey=§;",
    "curl -H 'Authorization: Basic §' example.com",
    "Authorization: §",
    "<apiKey>§</apiKey>",
    f"{KEY_START}\n§\n{KEY_END}",
]
CASES = [(place, secret) for place in PASSWORD_PLACES for secret in (FAKE, "swordfish", "f4ke!#pw")]
CASES += [(place, FAKE) for place in TOKEN_PLACES]
CASES += [(place, "CorrectHorseBattery") for place in ("client_secret=§", "api_key: §", "password: §")]
CASES += [
    (place, secret)
    for place in ('"password": "§"', "password=§", "password=§ (see above)", "postgres://me:§@db/shop")
    for secret in ("Xk9<mQ2vL", "Xk9>mQ2vL", "Tr0ub(4dor", "Tr0ub[4dor", "(Tr0ub4dor", "yourmom99", "xxxFake99")
]
ORDINARY = [
    "auth: oauth2-proxy",
    "auth: ServiceAccount",
    "token = accessToken",
    "password=read(file, 'r')",
    "password=read(\n  file)",
    'password=os.environ["PW"]',
    '"password": "<your password>"',
    "password={{ vault.pw }}",
    "password=yourpassword",
    "password=xxxx",
    "unexpected token: TokenKind::Eof",
    "token: expired",
    "token: StringLiteral",
    "token = self.next_token()",
    "mscorlib, PublicKeyToken=0123456789abcdef",
    f"PUBLIC_KEY={FAKE}",
    f"nextPageToken={FAKE}",
    "fn login(password: &str, token: Option<Token>)",
    "password: SecretStr",
    "password: string",
    "connect(password=password)",
    "password = args.password",
    "if password == other:",
    "Wrong password: try again",
    "The --password option is ignored",
    "--password <your password>",
    "TOKEN=$GITHUB_TOKEN",
    "token: ${{ secrets.TOKEN }}",
    "API_KEY=YOUR_API_KEY",
    "password=********",
    "postgres://me:${PASSWORD}@db/shop",
    "usage: login <user> <password> [options]",
    "cat: /etc/passwd: ENOENT2",
    "mkdir -p build",
    "ssh -p 22 box",
    "docker run -p 80:80 nginx",
    "docker run --name mysql -p3306:3306 mysql",
    "docker login && docker run -p 80:80 nginx",
    "docker login --password-stdin registry.example",
    "mysql -u root -p shop",
    "mysql -P3306",
    "find /var/lib/mysql -print",
    "PWD=/home/x",
    "SORT_KEY=name",
    "BUILD_KEY := 12:30:45",
    f"Public view key: {FAKE}",
    "read(password=0x00007fff00001234)",
    "let token = first0.kind;",
    "unknown start of token: \\U0001f600",
    "Give one of --password or --password-file",
    "SSH_KEY=~/.ssh/id_ed25519",
    "proxy_pass http://app:8080;",
    "task-runner-for-python3-and-friends",
    "Cookie: theme=dark",
    '{"prompt": "password=", "tries": 1, "password": null}',
]


def escape(text, depth):
    for _ in range(depth):
        text = json.dumps({"event": text})
    return text


@pytest.mark.parametrize(("place", "secret"), CASES)
def test_only_the_secret_is_masked(place, secret):
    assert mask_secrets(place.replace("§", secret)) == place.replace("§", MASK)


@pytest.mark.parametrize("depth", [1, 2, 4])
@pytest.mark.parametrize("place", PASSWORD_PLACES + TOKEN_PLACES)
def test_escaping_hides_nothing(place, depth):
    assert mask_secrets(escape(place.replace("§", FAKE), depth)) == escape(place.replace("§", MASK), depth)


@pytest.mark.parametrize("depth", [0, 2])
@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text, depth):
    assert mask_secrets(escape(text, depth)) == escape(text, depth)


@pytest.mark.parametrize("before", ["", "line\\n", "\\t", "\x1b[1;31m", "\\u001b[0m", "[32m", "%3D", "GH_"])
def test_a_known_token_is_masked_after_anything(before):
    assert mask_secrets(f"{before}{TOKEN} ok") == f"{before}{MASK} ok"


@pytest.mark.parametrize("password", ['fa"ke 1', "fa\\ke,1", "fäke's", 12345678])
@pytest.mark.parametrize("depth", [0, 1, 3])
def test_a_json_password_is_masked_whole(password, depth):
    text, masked = (escape(json.dumps([{"password": each}, {"n": 1}]), depth) for each in (password, MASK))
    assert mask_secrets(text) == masked


@seeded
@given(st.integers(1, len(TOKEN) - 1), st.sampled_from(["\u200b", "\xad", "\ufeff", "\x1b[0m"]), st.integers(0, 2))
def test_nothing_invisible_hides_a_token(position, unseen, depth):
    assert mask_secrets(escape(TOKEN[:position] + unseen + TOKEN[position:], depth)) == escape(MASK, depth)


FRAGMENTS = sorted({part for place in PASSWORD_PLACES + TOKEN_PLACES for part in place.split("§")})
PIECES = [*FRAGMENTS, FAKE, TOKEN, MASK, "password", "token", "İ", *"\"'`\\\n :=,;&@{}[]<>n1\u200b"]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
values = st.recursive(
    texts | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(texts)
def test_masking_twice_changes_nothing(text):
    masked = mask_secrets(text)
    assert mask_secrets(masked) == masked


@seeded
@given(values, st.sampled_from([(",", ":"), (", ", ": ")]))
def test_json_stays_json(value, separators):
    masked = mask_secrets(json.dumps([value], separators=separators))
    assert type(json.loads(masked)[0]) is type(value)
