"""The first stage of the default method: fitting the expected reference."""
