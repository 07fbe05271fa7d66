"""Where rows are drawn, and what a model answers around them: planes, the map and surfaces."""
