"""What may leave a device: secret detection, capture levels and trimming."""
