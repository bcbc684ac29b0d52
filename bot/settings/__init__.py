"""How an installation is set up, and what each repository asks for."""
