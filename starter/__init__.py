"""How the bundled model is made. `make starter` rebuilds it."""
