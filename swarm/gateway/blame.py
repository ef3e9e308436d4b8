"""Tells a command that failed for want of a host from one that was refused a host by the way.

A browser or a build tool is refused its telemetry whether it passes or not, so a refusal alone
proves nothing. In doubt the host is not to blame, since an agent can still ask for it.
"""

import re
from collections.abc import Collection, Iterator

from swarm.base.hosts import Host

# How programs report the gateway's 403 when they do not name the host.
_REFUSAL = (
    r"(?i)tunnel.{0,20}(?:fail|error|could not)|unsuccessful tunnel|unable to tunnel|proxy ?error"
    r"|proxy.{0,40}\b403\b|\b403\b.{0,40}(?:proxy|forbidden)|(?:error|status|code):? E?403\b"
)
# A program goes on after these, and the second is Chromium's own log. pip warns as it retries.
_ASIDE = r"(?i)^(?!.*retrying).{0,40}\b(?:warn(?:ing)?|notice|info|debug)\b|^\[\d+[:/][\d:/.]+:\w+:"
_FAULT_OF_THE_CODE = (
    r"Assert\w*(?:Error|Failed)|^E +assert\b|^\W*FAIL\b|\bexpect\(.*\)\."
    r"|^\S+[:(]\d+[:,)].*\berror\b"
    r"|(?i:assert(?:ion)?\b.{0,80}\bfailed|\bexpected\b.{1,80}\b(?:got|but|received|to)\b)"
    r"|^(?!.*(?i:fetch|connect|network|proxy|http|url|download))(?:E +|\s*)[\w.]+Error: "
)
_CURL_WAS_REFUSED = (22, 56)  # its exit codes, which are all that `curl -s` says
_LONGEST_LINE = 2000


def shows_another_fault(refused: Collection[Host], output: str) -> bool:
    """Whether it has a failed assertion, say, which no host would mend."""
    for line in _lines(output):
        if re.search(_FAULT_OF_THE_CODE, line) and not re.search(_REFUSAL, line):
            is_assertion = re.search(r"(?i)assert|expect", line)  # it may compare addresses
            if is_assertion or not any(_names(line, host) for host in refused):
                return True
    return False


def hosts_it_speaks_of(refused: Collection[Host], output: str, exit_code: int) -> list[Host]:
    """Those that its complaints name, or all if one tells of a refusal and names none."""
    if exit_code in _CURL_WAS_REFUSED:
        return [*refused]
    found: set[Host] = set()
    for line in _lines(output):
        named = [host for host in refused if _names(line, host)]
        found.update(named or (refused if re.search(_REFUSAL, line) else ()))
    return [host for host in refused if host in found]


def _lines(output: str) -> Iterator[str]:
    lines = (line[:_LONGEST_LINE] for line in output.splitlines())
    return (line for line in lines if not re.search(_ASIDE, line))


def _names(line: str, host: Host) -> bool:
    return host.name in line and bool(re.search(rf"(?<![\w.-]){re.escape(host.name)}\b", line))
