"""What every app needs: the database, notifications, retries and periodic work."""
