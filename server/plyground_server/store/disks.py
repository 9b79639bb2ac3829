"""Tells a folder on this machine's own disks from one that other machines may share."""

import contextlib
import sys
from pathlib import Path

import psutil

# Any other kind may be shared: NFS, SMB, AFS, FUSE, a virtual machine's folder, or a new one.
_LOCAL_FILE_SYSTEMS = {
    *("bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"),
    *("apfs", "hfs", "ufs"),
    *("exfat", "fat32", "ntfs", "ntfs3", "refs", "vfat"),
}


def is_local(folder: Path) -> bool:
    """Whether a resolved folder is known to be on a disk of this machine."""
    if folder.drive.startswith("\\\\"):  # A UNC path.
        return False
    return folder.stat().st_dev in _local_devices()


def _local_devices() -> set[int]:
    # Without `all`, Windows leaves out mapped drives, but Linux leaves out tmpfs and overlays.
    mounts = psutil.disk_partitions(all=sys.platform != "win32")
    kinds = {mount.mountpoint: mount.fstype for mount in mounts}  # The last mount hides the others.
    devices = set()
    for mountpoint, kind in kinds.items():
        if kind.lower() in _LOCAL_FILE_SYSTEMS:
            with contextlib.suppress(OSError):
                devices.add(Path(mountpoint).stat().st_dev)
    return devices
