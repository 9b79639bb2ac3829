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
    kinds = _file_systems()
    enclosing = (kinds[each] for each in (folder, *folder.parents) if each in kinds)
    if next(enclosing, None) == "btrfs":  # Each subvolume has a device number of its own.
        return True
    return folder.stat().st_dev in _local_devices(kinds)


def _file_systems() -> dict[Path, str]:
    """Map each mount point to the kind of its last mount, which hides the others."""
    # Without `all`, Windows leaves out mapped drives, but Linux leaves out tmpfs and overlays.
    mounts = psutil.disk_partitions(all=sys.platform != "win32")
    return {Path(mount.mountpoint): mount.fstype.lower() for mount in mounts}


def _local_devices(kinds: dict[Path, str]) -> set[int]:
    devices = set()
    for mountpoint, kind in kinds.items():
        if kind in _LOCAL_FILE_SYSTEMS:
            with contextlib.suppress(OSError):
                devices.add(mountpoint.stat().st_dev)
    return devices
