"""Automatic rotoscoping: registering the marionette to biplanar X-ray images."""
