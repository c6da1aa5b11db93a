"""What a team's choices on the public rows did to its score."""
