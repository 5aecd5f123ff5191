"""Secrets that a known program takes in a short flag, an argument or its standard input."""

import re
from functools import partial

from projector.masking.rule import Rule, always, odd, words
from projector.masking.starts import anywhere, in_commands
from projector.masking.values import Value, is_jargon, is_literal, is_odd

_SAME_COMMAND = r"(?:[^|;&\n\\]|\\[\s\S]){0,300}?"
_WORD = r"""(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[^\s"'-]\S{0,200}+)"""
_READS_A_SECRET = (
    r"(?:--password-stdin|--with-token|--passphrase-fd|--token-stdin|\bsudo -k?S|\bchpasswd"
    r"|\bpasswd\b"
    r"|\bsecrets? (?:set|put|create|versions add)|\benv add|\bkinit)"
)
_USER_FLAG = r"\s(?:-[a-zA-Z]{0,4}[uU] ?|-a |--(?:proxy-)?user[ =]|--auth[ =])"
_LITERAL_FLAG = r"\s--from-literal[ =]['\"]?[\w.-]{1,80}="
_USER = r"\s(?:-[uUl]|--?user(?:name)?|--login)[ =]['\"]?[A-Za-z]"
_READERS = ("-stdin", "-with-", "passphrase-fd", "sudo -", "passwd", "secret", "env add", "kinit")


def _argument(lead: re.Match[str], value: Value) -> bool:
    return is_literal(value.text) and (
        value.quoted or not value.text.startswith(("-", "<", ">", "|"))
    )


def _no_port_or_name(lead: re.Match[str], value: Value) -> bool:
    """In a program that we don't know, `-p` may as well take a port, a project or a path."""
    is_other = re.fullmatch(
        r"[\d:.,-]+(?:/\w+)?|[a-z\d]+(?:[-_./:=][a-z\d]+)+|HEAD.*|.*\$[{(A-Z].*", value.text
    )
    return len(value.text) >= 7 and is_odd(value.text) and not (is_other or is_jargon(value.text))


def _after_a_user(lead: re.Match[str], value: Value) -> bool:
    """`-l` takes a list of ids or labels as often as a login."""
    if re.match(r"\s-l", lead[0]) and re.fullmatch(r"[a-z]{0,3}\d+|[\da-f]+|.*,.*,.*", value.text):
        return False
    return _no_port_or_name(lead, value)


def _no_item_of_a_list(lead: re.Match[str], value: Value) -> bool:
    """With no flag for a user, it takes letters, digits, and a symbol or capitals at random."""
    if re.search(r"[,=/()]", value.text) or not re.search(r"\d", value.text):
        return False
    is_name = re.fullmatch(r"[A-Za-z]+\d{1,4}(?:[A-Z][a-z]+)*|\w+(?:[_.:-]\w+)+", value.text)
    is_mixed = re.search("[a-z]", value.text) and re.search(r"[A-Z!@#$%^&*]", value.text)
    return bool(is_mixed) and not is_name and _no_port_or_name(lead, value)


def _after(programs: str, lead: str, example: str) -> Rule:
    """The secret follows `lead`, in a command of one of these programs."""
    names = tuple(programs.split("|"))
    longest_words = " ".join(max(re.findall("[a-z]+", name), key=len) for name in names)
    starts = partial(in_commands, programs)
    return Rule(
        names[0], words(longest_words), rf"\s{lead}", example, _argument, also=names, starts=starts
    )


RULES = (
    _after(
        "mysql|mysqldump|mysqladmin|mysqlsh|mysqlimport|mysqlcheck|mysqlpump|mariadb",
        r"-p(?=\S)",
        "mysqldump -u app -p«» shop",
    ),
    _after("mysqladmin", r"password ++", "mysqladmin -u root password «»"),
    Rule(
        "sshpass",
        words("sshpass"),
        rf"\bsshpass (?:-[ve] |-P {_WORD} ){{0,3}}-p *+",
        "sshpass -p «» ssh pi@host",
        _argument,
    ),
    _after("redis-cli|valkey-cli", r"(?:-a|(?i:auth)) ++", "redis-cli -h cache -a «» ping"),
    _after(
        "mongo|mongosh|mongodump|mongorestore|mongoimport|mongoexport|twine|jfrog|cqlsh|influx",
        r"-p ++(?!\d+\b)",
        "mongosh -u app -p «»",
    ),
    _after(
        "sqlcmd|bcp|mosquitto_pub|mosquitto_sub|ipmitool|unzip|zip",
        r"-P *+",
        "sqlcmd -S db -U sa -P «»",
    ),
    _after("7z|7za|7zz|rar|unrar", r"-p(?=\S)", "7z a -p«» backup.7z docs"),
    _after(
        "ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami|ldappasswd",
        r"-w ++",
        "ldapsearch -D cn=admin -w «»",
    ),
    _after(
        "add-generic-password|add-internet-password|unlock-keychain|create-keychain",
        r"-[wp] ++",
        "security add-generic-password -s app -w «»",
    ),
    _after(
        "openssl", r"(?:-pass(?:in|out|word)? pass:|-[kK] ++)", "openssl pkcs12 -passout pass:«»"
    ),
    _after("ssh-keygen", r"-[NP] ++", "ssh-keygen -t ed25519 -N «»"),
    _after("doctl|snyk|codecov", r"-t ++", "doctl auth init -t «»"),
    _after("nuget push", r"-k ++", "dotnet nuget push app.nupkg -k «»"),
    _after("secret set", r"(?:--body[ =]|-b ) *+", "gh secret set DEPLOY --body «»"),
    _after(
        "secretsmanager|keyvault|put-parameter",
        r"--(?:secret-string|value)[ =]",
        "aws ssm put-parameter --value «»",
    ),
    _after(
        "poetry config",
        r"(?:pypi-token|http-basic\.\S{1,80}+ )\S{1,80}+ ++",
        "poetry config pypi-token.pypi «»",
    ),
    _after("nmcli", r"(?:password|wifi-sec\.psk) ++", "nmcli dev wifi connect home password «»"),
    _after("rabbitmqctl", rf"(?:add_user|change_password) {_WORD} ", "rabbitmqctl add_user app «»"),
    _after(
        "htpasswd",
        rf"-(?:\w*n\w*b|\w*b\w*n|\w*b\w* {_WORD})\w* {_WORD} ",
        "htpasswd -b .htpasswd ana «»",
    ),
    _after(
        "alias set",
        rf"https?://\S{{1,200}}+ {_WORD} ",
        "mc alias set store https://s3.example.com ana «»",
    ),
    _after("sqlplus|expdp|impdp", r"\w{1,60}/(?P<secret>[^\s@/]++)", "sqlplus app/«»@db"),
    _after(
        "smbclient|rpcclient",
        r"-U ?[^\s%]{1,80}%(?P<secret>[^\s'\"]++)",
        "smbclient //nas/docs -U ana%«»",
    ),
    Rule(
        "wpa_passphrase",
        words("wpa"),
        rf"wpa_passphrase {_WORD} ",
        "wpa_passphrase home «»",
        _argument,
    ),
    Rule(
        "net user",
        words("net"),
        rf"\bnet user {_WORD} (?!/)",
        "net user ana «» /add",
        odd,
        also=("net user",),
    ),
    Rule(
        "login with -p",
        words("login"),
        r"\s-p[ =]*+",
        "docker login -u ana -p «» registry.example.com",
        _argument,
        also=("-p",),
        starts=partial(
            in_commands,
            "(?:docker|podman|buildah|skopeo|nerdctl|oras|crane|registry|az|acr|oc|cf) login",
        ),
    ),
    Rule(
        "token as an argument",
        words("vault cargo authtoken snyk"),
        r"\b(?:vault (?:login|operator unseal)|cargo login|authtoken|snyk auth) ++(?![\w-]+=)",
        "ngrok config add-authtoken «»",
        odd,
        also=("login", "unseal", "auth"),
    ),
    Rule(
        "user and password",
        words("curl http https wget xh"),
        _USER_FLAG,
        "curl -u admin:«» https://ci.example.com",
        always,
        portion=r"^(?:[^:]*:(?=.)|(?=\D*+\d)(?=[\w-]{20,}:?$))(.+?):?$",
        also=("curl", "http ", "https ", "wget", "xh "),
        starts=partial(in_commands, "curl|https?(?= )|wget|xh"),
    ),
    Rule(
        "literal for a Kubernetes secret",
        words("literal"),
        _LITERAL_FLAG,
        "kubectl create secret generic db --from-literal=url=«»",
        odd,
        also=("--from-literal",),
        starts=partial(in_commands, "secret"),
    ),
    Rule(
        "PowerShell secure string",
        words("securestring"),
        r"(?i)ConvertTo-SecureString(?: -(?:String|AsPlainText|Force)){0,3} ++",
        "ConvertTo-SecureString '«»' -AsPlainText",
        _argument,
    ),
    Rule(
        "piped to a login",
        words("echo printf"),
        rf"""\b(?:echo|printf)(?: -[ne]{{1,2}}| ["']?%s(?:\\n)?["']?)? """
        rf"""(?={_WORD} ?\|{_SAME_COMMAND}{_READS_A_SECRET})""",
        "echo «» | docker login -u ci --password-stdin",
        _argument,
        also=_READERS,
    ),
    Rule(
        "typed into a login",
        ("<<",),
        rf"{_READS_A_SECRET}{_SAME_COMMAND}<<(?:< *+|-?['\"]?\w{{1,20}}['\"]?\n\s*+)",
        "gh auth login --with-token <<< «»",
        _argument,
        also=_READERS,
    ),
    Rule(
        "-p after a user's name",
        ("-u", "-l", " login"),
        r"\s-(?:pw|[pP])[ =]?",
        "dbtool -u ana -p «»",
        _no_port_or_name,
        also=(" -p",),
        starts=partial(
            in_commands,
            r"(?:(?<=\s-)[uUl]|(?<=-)user(?:name)?|(?<=[\s-])login)(?=[ =]['\"]?[A-Za-z])",
        ),
    ),
    Rule(
        "-p before a user's name",
        ("-p",),
        rf"\s-(?:pw|[pP])[ =]?(?=\S{_SAME_COMMAND}{_USER})",
        "dbtool -p «» -u ana",
        _no_port_or_name,
        also=(" -u", " --user", " -l ", "--login"),
    ),
    Rule(
        "user and password in one argument",
        ("-u", "-l", "-auth", "-account", "-cred", "admin,", "root,"),
        rf"(?:(?:{_USER}|\s--?(?:auth|account|creds|credentials)[ =]['\"]?)[\w.@\\-]{{0,60}}+[,:%]"
        r"|(?<![\w./-])(?:admin|root),)(?=\S)",
        "dbtool --login ana,«»",
        _after_a_user,
        also=(" -u ", "-user", " -l ", "-login", "-auth", "-account", "-cred", "admin,", "root,"),
        starts=partial(anywhere, (" -u", " -l", " --", " -a", " -c", "admin,", "root,")),
    ),
    Rule(
        "user and password to connect with",
        words("connect login logon signin auth c"),
        r"""\s(?:-c|-{0,2}(?:connect|login|logon|signin|auth))[ =]['"]?[A-Za-z][\w.@-]{1,60}+,"""
        r"(?=\S)",
        "dbtool connect ana,«»",
        _no_item_of_a_list,
        also=(",",),
        starts=partial(anywhere, (" -c", " --", " connect", " log", " signin", " auth")),
    ),
    Rule(
        "sent by expect",
        words("send sendline"),
        r"(?is)\bexpect(?:(?<=\.expect)|(?!\())(?:(?!send).){0,80}?(?:assword|passphrase|passcode|token|\bpin\b)"
        r"(?:(?!send|expect).){0,80}+send(?:line)?(?: -[-s])?[ (]++\\?[\"']?"
        r"(?P<secret>(?:[^\s\"'\\]|\\[^rn\"'])++)",
        'expect "Password:" { send "«»\\r" }',
        also=("expect",),
    ),
)
