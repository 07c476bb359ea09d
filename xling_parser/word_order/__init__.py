"""Word order: profiles, where a text changes language, and re-linearising trees."""
