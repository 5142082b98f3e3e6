"""Every feature timed through the command that users run, beside its peers. docs/benchmarks.md has the method."""
