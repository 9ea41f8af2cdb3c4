"""Taking things out of the trail: by their age, or on an admin's order."""
