"""Every call that only Linux has: forking from preloaded libraries, and confinement."""
