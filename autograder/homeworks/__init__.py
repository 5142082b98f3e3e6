"""One folder per homework: its checks, and the skeleton and numbers that `buquan build` records."""
