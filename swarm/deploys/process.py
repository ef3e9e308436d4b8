"""The process of one deploy. `running` is stored before the command starts, and only once."""

from pathlib import Path

from swarm.base.durations import format_duration
from swarm.base.errors import StoreUnavailable, SwarmError
from swarm.base.text import plain_text
from swarm.config.installed import runs_here, this_host
from swarm.config.model import DeployTarget
from swarm.deploys import deploys
from swarm.deploys.auto import auto_granted_on
from swarm.deploys.laying_out import lay_out
from swarm.deploys.renewals import withdraw_if_outdated
from swarm.deploys.targets import why_void
from swarm.deploys.upkeep import deploy_folder
from swarm.holds.deploy_queue import why_it_waits
from swarm.session import Swarm
from swarm.store.liveness import deploy_lock_path
from swarm.store.orm import Column
from swarm.store.retries import with_retries
from swarm.store.tables.approvals import Approval, Deploy, DeployStatus
from swarm.store.transaction import Tx
from swarm.system.environment import inherited_environment
from swarm.system.locks import Lock, try_lock
from swarm.system.logs import RunLog, deploy_log_path
from swarm.system.paths import remove_tree
from swarm.system.process import Finished, LaunchFailed, run_process
from swarm.system.secrets import reveal

_TAIL_LINES = 30
_TAIL_CHARACTERS = 3_000


def ship(swarm: Swarm, deploy_id: int) -> None:
    """Does nothing unless the deploy is queued and free to start."""
    if swarm.config_fault or not (lock := try_lock(deploy_lock_path(swarm.config, deploy_id))):
        return
    folder = deploy_folder(swarm.config, deploy_id)
    with lock:
        try:
            _ship(swarm, deploy_id, folder, lock)
        finally:
            remove_tree(folder)
            lock.path.unlink(missing_ok=True)


def _ship(swarm: Swarm, deploy_id: int, folder: Path, lock: Lock) -> None:
    with swarm.store.write() as tx:
        approval = _cleared(tx, deploy_id)
        if approval is None or withdraw_if_outdated(swarm, tx, tx.need(Deploy, deploy_id)):
            return
    target = swarm.config.node(approval.node).deploys[approval.target or ""]
    try:
        env = _environment(swarm, target, approval, folder)
        remove_tree(folder)
        with swarm.store.read() as tx:
            lay_out(tx, approval, folder)
    except StoreUnavailable:
        raise
    except (SwarmError, OSError) as error:
        _end(swarm, deploy_id, "failed", f"it did not start: {error}")
        return
    with swarm.store.write() as tx:
        if _cleared(tx, deploy_id) is None:  # laying out can take long
            return
        deploys.start(tx, tx.need(Deploy, deploy_id), this_host(), target.timeout)
    _run(swarm, approval, target, env, lock)


def _cleared(tx: Tx, deploy_id: int) -> Approval | None:
    """Its approval, if it may start now. One that never may is cancelled."""
    deploy = tx.get(Deploy, deploy_id)
    if deploy is None or deploy.status != "queued" or why_it_waits(tx, deploy):
        return None
    if (node := tx.config.nodes.get(deploy.node)) and not runs_here(node):
        return None
    approval = tx.need(Approval, deploy_id)
    why = why_void(tx.config, approval)
    if not why and approval.via == "auto" and not auto_granted_on(tx, approval.node):
        why = "AUTO ended while it waited, so it needs a new request"
    if why:
        deploys.cancel(tx, deploy, why)
    return None if why else approval


def _environment(
    swarm: Swarm, target: DeployTarget, approval: Approval, files: Path
) -> dict[str, str]:
    env = inherited_environment()
    for name, given in target.env.items():
        env[name] = reveal(given, swarm.config.root)
        if not isinstance(given, str):
            swarm.redactor.add(env[name])
    if commit := approval.details.get("commit"):
        env["SWARM_COMMIT"] = commit
    return env | {"SWARM_FILES": str(files), "SWARM_DEPLOY": str(approval.id)}


def _run(
    swarm: Swarm, approval: Approval, target: DeployTarget, env: dict[str, str], lock: Lock
) -> None:
    tail: list[str] = []

    assert approval.command is not None

    def keep(_: str, line: str) -> None:
        tail[:] = [*tail[1 - _TAIL_LINES :], line[-_TAIL_CHARACTERS:]]

    try:
        with RunLog(deploy_log_path(swarm.config.state_dir, approval.id), swarm.redactor) as log:
            finished = run_process(
                approval.command,
                cwd=swarm.config.root,
                env=env,
                stdin=b"",
                timeout=target.timeout,
                log=log,
                on_line=keep,
                keep_fds=[lock.fileno()],
            )
    except LaunchFailed as error:
        _end(swarm, approval.id, "failed", f"it did not start: {error}")
    except SwarmError as error:
        _end(swarm, approval.id, "unknown", str(error))
    else:
        output = swarm.redact(plain_text("\n".join(tail)))[-_TAIL_CHARACTERS:]
        status, why = _verdict(finished, target)
        exit_code = None if status == "unknown" else finished.exit_code
        _end(swarm, approval.id, status, why, exit_code=exit_code, output=output)


def _verdict(finished: Finished, target: DeployTarget) -> tuple[DeployStatus, str | None]:
    if finished.survivors:
        return "unknown", "some of its processes may still be running"
    if finished.timed_out:
        return "failed", f"it was stopped at its timeout of {format_duration(target.timeout)}"
    if finished.exit_code < 0:
        return "failed", f"it was ended by signal {-finished.exit_code}"
    if finished.exit_code:
        return "failed", f"it exited with {finished.exit_code}"
    return "succeeded", None


def _end(
    swarm: Swarm, deploy_id: int, status: DeployStatus, why: str | None, **columns: Column[Deploy]
) -> None:
    def store() -> None:
        with swarm.store.write() as tx:
            deploy = tx.need(Deploy, deploy_id)
            # It may have been given up for dead, and even resolved, meanwhile.
            if deploy.ended_at is None and deploy.status != status:
                deploys.end(tx, deploy, status, why and swarm.redact(why), **columns)

    with_retries(store)
