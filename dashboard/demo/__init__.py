"""A made-up team whose day goes through the real hooks. No command here is ever run."""
