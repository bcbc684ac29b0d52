"""The ways to run seenit: as a service, as a GitHub Action or as the demo, and the help to set them up."""
