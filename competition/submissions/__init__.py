"""Teams, uploads, limits and scoring."""
