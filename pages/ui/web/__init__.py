"""The web server's own routes."""
