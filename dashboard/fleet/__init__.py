"""How every device stands, the pages that manage them, and the news that they wait for."""
