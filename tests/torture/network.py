"""A private network with a namespace for each service, and disks that can fill.

All of it lives in namespaces that `isolate` creates, and goes when the program ends.
"""

import os
import subprocess
import sys
from contextlib import contextmanager

from services import Host

SUBNET = "10.77.0"
INSIDE = "CLEAVE_TORTURE_ISOLATED"


def run(*command, **options):
    subprocess.run([str(word) for word in command], check=True, text=True, **options)


def is_isolated():
    return os.environ.get(INSIDE) and os.getppid() == 1


def isolate():
    """Starts the program again in new namespaces, whose processes all die when it ends."""
    if is_isolated():
        run("mount", "-t", "tmpfs", "tmpfs", "/run")
        run("ip", "link", "set", "lo", "up")
        run("ip", "link", "add", "bridge0", "up", "type", "bridge")
        run("ip", "address", "add", f"{SUBNET}.1/24", "dev", "bridge0")
        return
    if os.geteuid() != 0:
        sys.exit("torture: only root can create namespaces; use sudo")
    unshare = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
    # The first process must reap orphans, as a shell does.
    command = [*unshare, "sh", "-c", '"$@"; exit $?', "sh", sys.executable, *sys.argv]
    os.execvpe(command[0], command, os.environ | {INSIDE: "1"})


class Network:
    def __init__(self):
        self.count = 1

    def add_host(self, name):
        self.count += 1
        address = f"{SUBNET}.{self.count}"
        run("ip", "netns", "add", name)
        run("ip", "link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", name)
        run("ip", "link", "set", name, "master", "bridge0", "up")
        run("ip", "-n", name, "address", "add", f"{address}/24", "dev", "eth0")
        for device in ("eth0", "lo"):
            run("ip", "-n", name, "link", "set", device, "up")
        return Host(address, ("nsenter", f"--net=/run/netns/{name}"))


@contextmanager
def cut(service, others):
    """Drops, without a word, all that `service` hears from the others. They still hear it."""
    addresses = ", ".join(other.host.address for other in others)
    rule = f"type filter hook input priority 0; ip saddr {{ {addresses} }} drop;"
    run(*service.host.enter, "nft", "-f-", input=f"table ip cut {{ chain input {{ {rule} }}; }}")
    yield
    run(*service.host.enter, "nft", "delete table ip cut")


def mount_disk(directory):
    directory.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=4g", "tmpfs", directory)


@contextmanager
def full_disk(directory):
    ballast = directory / "ballast"
    usage = os.statvfs(directory)
    used = (usage.f_blocks - usage.f_bfree) * usage.f_frsize
    run("mount", "-o", f"remount,size={used + (64 << 20)}", directory)
    subprocess.run(["dd", "if=/dev/zero", f"of={ballast}", "bs=1M"], capture_output=True)
    yield
    ballast.unlink()
    run("mount", "-o", "remount,size=4g", directory)
