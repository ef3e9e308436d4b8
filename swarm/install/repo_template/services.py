"""The servers that CI starts as containers, as commands of this machine."""

import re
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

from swarm.install.repo_template.jobs import SECRET, UNKNOWN, Container

PORTS = {"redis": 6379, "valkey": 6379, "postgres": 5432, "memcached": 11211, "mongo": 27017}
_IMAGES = {"postgresql": "postgres", "postgis": "postgres", "pgvector": "postgres"}
# Only these go in the node's `env`, which its agent's own process gets too.
_VARIABLE = re.compile(
    r"PG(HOST|PORT|USER|DATABASE)|(\w+_)?(POSTGRES\w*|REDIS|VALKEY|MONGO\w*|MEMCACHED?|DATABASE|DB)"
    r"_(URL|URI|DSN|HOST|PORT|USER|NAME|DB)"
)


class Service(NamedTuple):
    name: str
    command: list[str]
    port: int
    program: str
    source: str


def kind_of(image: str) -> str | None:
    name = re.split("[:@]", image.rpartition("/")[2])[0]
    kind = _IMAGES.get(name, name)
    return kind if kind in PORTS else None


def fault_of_containers(containers: list[Container]) -> str:
    unknown = [each.image for each in containers if not kind_of(each.image)]
    return f"it needs {unknown[0]}: write that under `services`" if unknown else ""


def service_for(container: Container, source: str) -> Service | None:
    if not (kind := kind_of(container.image)):
        return None
    mapped = (re.search(rf"(\d{{4,5}}):{PORTS[kind]}\b", each) for each in container.ports)
    port = next((int(m[1]) for m in mapped if m and 1024 <= int(m[1]) < 65536), PORTS[kind])
    env = {k: v for k, v in container.env.items() if SECRET not in v and UNKNOWN not in v}
    if kind == "postgres":
        program, command = _postgres(env, port)
    elif kind == "mongo":
        program, command = (
            "mongod",
            ["mongod", "--port", str(port), "--dbpath", "/tmp"],
        )
    elif kind == "memcached":
        program, command = kind, [kind, "-p", str(port)]
    else:
        program = next(filter(shutil.which, (f"{kind}-server", "valkey-server")), "redis-server")
        command = [program, "--port", str(port), "--save", "", "--dir", "/tmp"]
    name = container.name if re.fullmatch(r"[a-z][a-z0-9-]{0,30}", container.name) else kind
    return Service(name, command, port, program, source)


def is_for_a_service(variable: str) -> bool:
    return bool(_VARIABLE.fullmatch(variable))


def localized(name: str, value: str, containers: list[Container]) -> str:
    """A job that runs in a container reaches each server by its name. Here all are local."""
    for host in (host for each in containers for host in (each.name, *each.aliases)):
        if value == host and re.search("HOST|SERVER", name):
            return "localhost"
        value = re.sub(rf"(@|//){re.escape(host)}(?=[:/]|$)(?!:[^/@]*@)", r"\1localhost", value)
    return value


def _postgres(env: dict[str, str], port: int) -> tuple[str, list[str]]:
    """Any password will do, as nothing outside the run reaches it."""
    user = env.get("POSTGRES_USER", "")
    user = user if re.fullmatch(r"[\w-]+", user) else "postgres"
    database = env.get("POSTGRES_DB", "")
    database = database if re.fullmatch(r"[\w-]+", database) else user
    # Debian keeps the server's programs off PATH.
    packaged = sorted(Path("/usr/lib/postgresql").glob("??/bin/initdb"))
    folder = shlex.quote(f"{packaged[-1].parent}/") if packaged else ""
    steps = ["export PGDATA=/tmp/pg", f"{folder}initdb -N -A trust -E UTF8 -U {user}"]
    if database != "postgres":
        steps.append(f"echo 'CREATE DATABASE \"{database}\"' | {folder}postgres --single postgres")
    steps.append(f"exec {folder}postgres -F -k /tmp -p {port}")
    return f"{folder}initdb", ["sh", "-ec", "; ".join(steps)]
