"""What the pages share: session state, widgets and the mounted board."""
