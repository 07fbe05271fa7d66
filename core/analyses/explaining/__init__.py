"""Where the models fail, for whom, why one row gets its answer, and what they rely on."""
