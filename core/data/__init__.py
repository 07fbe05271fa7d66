"""Where rows come from: generators, files, column roles and splits."""
