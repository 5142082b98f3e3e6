"""Reading users' files: tables, and source code. Nothing here runs what it reads."""
