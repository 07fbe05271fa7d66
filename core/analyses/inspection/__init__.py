"""Opening a fitted model up. Each view computes an Exhibit, in a worker; `figures.exhibits` draws it."""
