"""A marionette calibrated from its own motion."""
