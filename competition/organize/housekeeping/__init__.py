"""Looking after the server's data: backups, stored files and free space."""
