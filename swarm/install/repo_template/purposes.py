"""What a statement is for, as far as its words tell."""

import re

from swarm.config import check_purposes
from swarm.config.check_purposes import Gate, telling_words
from swarm.install.repo_template.jobs import MAY_FAIL
from swarm.install.repo_template.shell import masked

Commands = list[list[str]]

# These name a gate only where no other word does.
_VAGUE = r"checks?|ci|verify|validate|qa|quality"
_NOT_GATES = (
    r"docs?|sphinx|mkdocs|bench\w*|codspeed|fuzz\w*|clean|generate|gen|codegen|prepare|seed|twine|"
    r"towncrier|changelog|changesets?|perf"
)
_PLUMBING = re.compile(
    r"\[+|:|test|true|false|exit|sleep|mkdir|cp|mv|rm|ln|touch|chmod|cd|tar|unzip|find|grep|sed|"
    r"awk|jq|git|psql|createdb|createuser|pg_isready|redis-cli|export|set|source|\.|curl|wget|tee"
)
_ONLY_SHOWS = re.compile(
    r"(echo|printf|jq|ls|pwd|cat|which|printenv|whoami|uname|date|df|du|tree|nproc|lscpu|locale)\b"
    r"[^>|]*$|env$|.* (--version|-VV?|--showconfig)$|(node|npm|pnpm|yarn|bun|go|uv) (-v|version)$|"
    r".*\b(pip3?|uv|poetry|pdm|npm|pnpm|yarn|go) (-\w+ )*"
    r"(list|freeze|show|tree|ls|why|info|debug|env$)"
)
_INSTALLS = re.compile(
    r"(.* )?(pip[\d.]*|pipx|uv tool|poetry|pdm|pipenv|bundle|composer|flit|rye) "
    r"(-\S+ )*(install|sync)\b|"
    r"(.* )?(uv (-\S+ )*(sync|venv)|-m (venv|virtualenv)|setup\.py (develop|install)|--notest|"
    r"--install-only|maturin develop)\b|pip-sync|virtualenv|hatch env create|"
    r"go mod download|cargo fetch|"
    r"(npx (-\S+ )*)?((npm|pnpm|bun|yarn(?!.* ci\b))(@\S+)? "
    r"((-C|--dir|--prefix|--cwd|--filter|-F) \S+ |-\S+ )*"
    r"(ci|i|install|add|clean-install)( |$)|yarn(@\S+)?( --\S+( \d+)?)*$)|"
    r"(make |just |\S*/)(install|deps|dependencies|setup|bootstrap|sync|venv|init|develop)(\b|_)"
)
_FILLS_A_DATABASE = re.compile(
    r"(psql|createdb|createuser) |"
    r"(.*[ :])?(migrate|alembic upgrade|db[ :](push|upgrade|seed|setup))( |$)"
)
_OWN_TOOLS = "this machine's own toolchain is used"
NEEDS_DOCKER = "it needs Docker"
NEEDS_BROWSER = "it needs a browser that CI downloads"
NEEDS_SERVER = "it needs a server that CI starts in the background"
# Each is matched against the start of a command, also of those behind a task's name.
_NEVER = {
    r"(.* )?(npm|pnpm|yarn|bun|uv|poetry|pdm|hatch|flit|cargo|lerna|changeset|jsr|pkg-pr-new) "
    r"(-\S+ )*publish\b|(.* )?(twine upload|semantic-release|gh-deploy|git push)\b|"
    r"(.* )?(nx-cloud|chromatic)\b|"
    r"(gh|aws|az|gcloud|kubectl|heroku|ssh|scp|rsync) |"
    r"(.* )?(wrangler|netlify(-cli)?|firebase(-tools)?|serverless|sls|fly(ctl)?|cdk|sam|mike|vsce|"
    r"mvnw?|gradlew?)(@\S+)? (\S+ )*(deploy|publish)\b|"
    r"((npx|bunx|pnpm|yarn) (-\S+ |dlx |exec )*)?(vercel|gh-pages|surge|goreleaser)(@\S+)?"
    r"(?!\S| build| check)|"
    r"(terraform|tofu|pulumi|helm|gem) (\S+ )*(apply|destroy|up|upgrade|push)\b|"
    r"((make|just|npm|pnpm|yarn|bun|npx|bash|sh)( run)? |\S*/)(deploy|publish|release|upload)\b": (
        "it publishes, or acts on another site"
    ),
    r"(docker|docker-compose|podman)\b": NEEDS_DOCKER,
    r"(.* )?(playwright(@\S+)? (install|test)|cypress (install|run))": NEEDS_BROWSER,
}
# Each is matched against the start of the statement's own commands.
_NOT_HERE = {
    r"(sudo|apt|apt-get|apk|dnf|yum|brew|snap|systemctl|service)\b": ("it changes the system"),
    r"(\S+ ){0,2}(\S*/)?(codecov|coveralls|codecovcli)(?!\S)"
    r"(?<!install codecov)(?<!install coveralls)|"
    r"(.* )?coverage (xml|html|lcov|json|combine)\b": "it only passes on the coverage",
    r"npm .*\b(npm|corepack)(@\S+)?( |$)": _OWN_TOOLS,
    r"(curl|wget)\b": "it downloads a program, or calls another site",
    r"(uv python|corepack|rustup|nvm|pyenv|(poetry|pdm) (env )?use|"
    r"poetry config virtualenvs)\b": _OWN_TOOLS,
    r"(npm|pnpm|yarn) (npm )?audit|(.* run |uvx )?(pip-audit|safety)\b": (
        "its result depends on the day, and not on the change"
    ),
    r"git (fetch|clone|pull|checkout|commit|submodule|lfs)\b|(.* )?commitlint\b": (
        "it works on CI's own clone"
    ),
    r"sed (\S+ )*-i|(.* )?(npm|pnpm|yarn) (remove|uninstall|up|update|upgrade|version|set)\b|"
    r"(uv|poetry) (add|remove)\b|(.* )?pip3? uninstall": "it rewrites the project's files",
}
_REWRITES = re.compile(
    r"--write\b|--fix(-only)?(?![\w-])|[ :]fix( |$)|prettier .*-w\b|gofmt .*-w\b|"
    r"(^|run |-m |uvx )(black|isort|ruff format|cargo fmt|go fmt|dprint fmt)( |$)"
)
_ONLY_LOOKS = re.compile(r"--check|--diff|--exit-non-zero| -c\b")


def fault_of(statement: str, own: Commands, behind: Commands) -> str:
    """Why no worktree should run it; empty if one may."""
    for rules, where in ((_NEVER, behind), (_NOT_HERE, own)):
        for pattern, reason in rules.items():
            if any(re.match(pattern, line) for line in _lines(where)):
                return reason
    if re.search(r"[^&]&$", statement):
        return NEEDS_SERVER
    may_fail = re.search(r"\|\| *(true|:|exit 0)$| --exit-zero\b", statement) and gates_of(own)
    return MAY_FAIL if may_fail else ""


def only_shows(statement: str) -> bool:
    bare = masked(statement)
    return bool(re.fullmatch(r"[^\n;&]{,500}", bare) and _ONLY_SHOWS.match(bare))


def is_plumbing(own: Commands) -> bool:
    return all(_PLUMBING.fullmatch(words[0]) or only_shows(" ".join(words)) for words in own)


def installs(own: Commands) -> bool:
    return any(map(_INSTALLS.match, _lines(own)))


def fills_a_database(behind: Commands) -> bool:
    return any(map(_FILLS_A_DATABASE.match, _lines(behind)))


def rewrites(behind: Commands) -> bool:
    """Whether it mends what it finds, and so would pass on files that do not land."""
    return any(_REWRITES.search(line) and not _ONLY_LOOKS.search(line) for line in _lines(behind))


def only_looks(behind: Commands) -> bool:
    return any(map(_ONLY_LOOKS.search, _lines(behind))) and not rewrites(behind)


def compares_files(own: Commands) -> bool:
    return any(re.match(r"git .*(--exit-code|--quiet)", line) for line in _lines(own))


def builds(behind: Commands) -> bool:
    return any(
        re.search(r"\b(build|pack|sdist|bdist_wheel|wheel)\b", line) and not _INSTALLS.match(line)
        for line in _lines(behind)
    )


def reports_coverage(behind: Commands) -> bool:
    """Whether it reads the figures that tests have left, and runs none."""
    texts = [" ".join(telling_words(words)) for words in behind if gates_of([words])]
    return bool(texts) and all(re.search(r"cov(erage)?[ :_-](report|combine)", e) for e in texts)


def gates_of(commands: Commands, chosen: str = "") -> frozenset[Gate]:
    """`chosen` is what variables tell tox or nox to run."""
    found: set[Gate] = set()
    for words in commands:
        if is_plumbing([words]) or installs([words]):
            continue
        text = " ".join(telling_words(words))
        if re.search(r"\b[tn]ox( r| run| run-parallel| p)?$", text):
            text = chosen.strip() or "tests"
        found |= gates_named(text)
    return frozenset(found)


def gates_named(text: str) -> frozenset[Gate]:
    if _is_other_work(text):
        return frozenset()
    return check_purposes.gates_named(text) or frozenset(["lint"] if _says(text, _VAGUE) else [])


def is_other_work(own: Commands) -> bool:
    """Such as a benchmark, which is no gate whatever it goes on to run."""
    return bool(own) and all(_is_other_work(" ".join(telling_words(words))) for words in own)


def _is_other_work(text: str) -> bool:
    tools = "pytest|vitest|jest|ruff|mypy|eslint|prettier|black|flake8"
    return _says(text, _NOT_GATES) and not _says(text, tools)


def _says(text: str, pattern: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", text.lower().replace("_", " ")))


def _lines(commands: Commands) -> list[str]:
    return [" ".join(words)[:1000] for words in commands]
