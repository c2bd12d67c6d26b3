//! Work on many threads, with results in input order and bounded memory.
