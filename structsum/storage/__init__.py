"""Every listing, read and write, on disks and object stores alike."""
