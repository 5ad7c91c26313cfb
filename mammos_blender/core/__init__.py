"""Numbers, errors, threads, compiled loops and whole-file output."""
