"""What an organizer is shown and warned of before opening. It uses hidden outcomes."""
