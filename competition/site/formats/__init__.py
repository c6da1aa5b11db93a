"""How pages write times. Django prefers a language's formats to any in the settings."""
