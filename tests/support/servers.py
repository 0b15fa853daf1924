"""A real sshd and a real one-node Slurm, on loopback, with all their files in one folder."""

import contextlib
import getpass
import os
import shlex
import shutil
import socket
import subprocess
import time
import venv
from dataclasses import dataclass
from pathlib import Path

from cuforge.toolchain.install.tool_downloads import ZIG


def find(name):
    return shutil.which(name, path=os.pathsep.join((os.environ["PATH"], "/usr/sbin")))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@contextlib.contextmanager
def _daemon(command, log, is_up, env=None):
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*map(str, command)], stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env
        )
    try:
        wait_until(lambda: process.poll() is not None or is_up(), log.stem)
        assert process.poll() is None, log.read_text()
        yield
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass(frozen=True)
class Server:
    folder: Path
    env: dict  # for a client
    port: int


def sshd_prefix():
    """As root, sshd wants a folder in /run, so it gets a /run of its own. None if it cannot."""
    if os.getuid() != 0:
        return []
    own_run = 'mount -t tmpfs none /run && mkdir -m 755 /run/sshd && exec "$@"'
    prefix = ["unshare", "--mount", "sh", "-c", own_run, "sh"]
    if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0:
        return prefix
    return [] if os.path.isdir("/run/sshd") else None


@contextlib.contextmanager
def sshd(folder):
    """The host `box` has the compilers and Python, but no cuforge or ninja, and a chatty shell."""
    port, home, tools = free_port(), folder / "home", folder / "tools"
    for key in ("host_key", "key"):
        keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
        subprocess.run(keygen, check=True)
    home.mkdir()
    tools.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(("ninja", "cuforge", "nvcc", "python", "clang")):
            (tools / program.name).symlink_to(program)
    venv.create(folder / "bare", symlinks=True)
    (site,) = folder.glob("bare/lib/python*/site-packages")
    for part in ZIG.find().parent.glob("ziglang*"):
        (site / part.name).symlink_to(part)
    script(tools / "python3", f'exec {folder}/bare/bin/python "$@"')
    # The CPU device's runtime takes long to compile, so the host shares the tests' own.
    own = os.environ["CUFORGE_HOME"]
    script(
        folder / "login",
        f"printf 'Welcome!\\nno line end'; echo 'quota low' >&2\nexport PATH={tools}\n"
        f"export CXX={find('g++')}\n"
        'exec /bin/sh -c "$SSH_ORIGINAL_COMMAND"',
    )
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host_key\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/key.pub\nStrictModes no\nUsePAM no\nPermitUserRC no\n"
        "PasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        f"SetEnv HOME={home} CUFORGE_HOME={own}\nForceCommand {folder}/login\n"
    )
    (folder / "known_hosts").write_text(f"box {(folder / 'host_key.pub').read_text()}")
    (folder / "ssh_config").write_text(
        f"Host box\n  Port {port}\n  RequestTTY force\n  RemoteCommand echo interactive\n"
        f"Host *\n  HostName 127.0.0.1\n  HostKeyAlias box\n  IdentityFile {folder}/key\n"
        f"  IdentitiesOnly yes\n  IdentityAgent none\n  UserKnownHostsFile {folder}/known_hosts\n"
        "  GlobalKnownHostsFile none\n  BatchMode yes\n"
    )
    script(folder / "bin/ssh", f'exec {find("ssh")} -F {folder}/ssh_config "$@"')
    command = [*sshd_prefix(), find("sshd"), "-D", "-e", "-f", folder / "sshd_config"]
    with _daemon(command, folder / "sshd.log", lambda: _listens(port)):
        yield Server(folder, {"PATH": f"{folder}/bin:{os.environ['PATH']}"}, port)


def _as_localhost():
    """Slurm listens on the address of the host's name, which must be loopback."""
    with contextlib.suppress(OSError):
        if socket.gethostbyname(socket.gethostname()) == "127.0.0.1":
            return [], socket.gethostname().partition(".")[0]
    return ["unshare", "--uts", "sh", "-c", 'hostname localhost && exec "$@"', "sh"], "localhost"


@contextlib.contextmanager
def slurm(folder):
    prefix, host = _as_localhost()
    port, node_port, user = free_port(), free_port(), getpass.getuser()
    munge, key = folder / "munge.socket", folder / "munge.key"
    key.write_bytes(os.urandom(128))
    key.chmod(0o600)
    (folder / "slurm.conf").write_text(
        f"ClusterName=test\nSlurmctldHost={host}(127.0.0.1)\nSlurmctldPort={port}\n"
        f"SlurmdPort={node_port}\nSlurmUser={user}\nSlurmdUser={user}\n"
        f"CommunicationParameters=NoCtldInAddrAny,NoInAddrAny\nAuthInfo=socket={munge}\n"
        f"StateSaveLocation={folder}/state\nSlurmdSpoolDir={folder}/spool\n"
        f"SlurmctldPidFile={folder}/slurmctld.pid\nSlurmdPidFile={folder}/slurmd.pid\n"
        "ProctrackType=proctrack/linuxproc\nTaskPlugin=task/none\nMpiDefault=none\n"
        "SelectType=select/cons_tres\nSelectTypeParameters=CR_CPU\nMailProg=/bin/true\n"
        "SlurmdParameters=config_overrides\nReturnToService=2\n"
        "NodeName=node NodeAddr=127.0.0.1 CPUs=2\n"
        "PartitionName=main Nodes=node Default=YES State=UP\n"
        "PartitionName=closed Nodes=node State=DOWN\n"
    )
    for name in ("srun", "salloc", "sinfo", "squeue", "scancel"):
        script(folder / "bin" / name, f'exec {shlex.join([*prefix, find(name)])} "$@"')
    env = {"PATH": f"{folder}/bin:{os.environ['PATH']}", "SLURM_CONF": f"{folder}/slurm.conf"}
    server, whole = Server(folder, env, port), {**os.environ, **env}
    munged = [find("munged"), "--foreground", "--force", f"--socket={munge}", f"--key-file={key}"]
    munged += [f"--{name}-file={folder}/munge.{name}" for name in ("pid", "seed", "log")]
    controller, node = [*prefix, find("slurmctld"), "-D"], [*prefix, find("slurmd"), "-D", "-Nnode"]

    def is_idle():
        return "idle" in ask(server, "sinfo", "-h", "-p", "main", "-o", "%T").split()

    with (
        _daemon(munged, folder / "munged.log", munge.exists),
        _daemon(controller, folder / "slurmctld.log", lambda: _listens(port), whole),
        _daemon(node, folder / "slurmd.log", is_idle, whole),
    ):
        yield server


def ask(server, *command):
    env = {**os.environ, **server.env}
    return subprocess.run(command, env=env, capture_output=True, text=True).stdout
