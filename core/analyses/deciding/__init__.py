"""From a board of models to one model and one threshold that will hold on new rows."""
